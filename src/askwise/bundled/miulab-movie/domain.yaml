# The movie-ticket benchmark of Li et al. (2016), as Deep Dyna-Q runs it.
# The table, the goals and the values come from `askwise data fetch miulab-movie`.
format: 1
name: miulab-movie
dataset: miulab-movie
user: benchmark
answers: constrain
script: [moviename, starttime, city, date, theater, numberofpeople]

concepts:
  numberofpeople: {range: [1, 6]}  # no column, so it does not narrow the search; the dataset has more spellings

roles:  # in the order of the benchmark's actions
  moviename: {label: movie}
  theater: {optional: true}
  starttime: {optional: true, label: start time}
  date: {optional: true}
  numberofpeople: {label: number of tickets, ask: "How many tickets?"}
  state: {optional: true}
  city: {optional: true}
  zip: {optional: true, label: zip code}
  distanceconstraints: {optional: true, label: area}
  video_format: {optional: true, label: format}
  theater_chain: {optional: true, label: chain}
  price: {optional: true}

tasks:
  ticket: {user_asks: "Can I get tickets?"}

simulation:
  max_exchanges: 20
  channel: {error_kind: value}

# In the order of the benchmark's features. No act ever carries 15 of these.
slots: [actor, actress, city, closing, critic_rating, date, description, distanceconstraints, genre, greeting,
        implicit_value, movie_series, moviename, mpaa_rating, numberofpeople, numberofkids, taskcomplete, other, price,
        seating, starttime, state, theater, theater_chain, video_format, zip, result, ticket, mc_list]
