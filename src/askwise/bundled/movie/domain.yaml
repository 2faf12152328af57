# Movie tickets, with the 16 slots of Zhou and Li's Table 1. The titles, cinemas and showings are invented.
format: 2
name: movie

concepts:
  numberofpeople: {range: [1, 8]}
  state: {synonyms: {Washington: WA, Oregon: OR, Massachusetts: [MA, Mass], Texas: TX}}
  video_format: {synonyms: {large format: IMAX}}
  distanceconstraints: {synonyms: {by the water: [waterfront, waterside, the water]}}

roles:  # a role without a concept takes its values from the column of its name
  moviename:
    label: movie
    phrase: "{value}"
    ask: "Which movie would you like to see?"
    user_says: "I want to see {value}."
  theater:
    optional: true
    phrase: "at {value}"
    answer: "It is showing at {value}."
    user_says: "At {value}, please."
    user_asks: "Which theater is it at?"
  starttime:
    type: time
    optional: true
    label: start time
    ask: "At what time?"
    answer: "It starts at {value}."
    user_says: "It should start at {value}."
    user_asks: "When does it start?"
  date:
    type: date
    label: day
    ask: "For which day?"
    user_says: "We want to go {value}."
  numberofpeople:
    label: number of tickets
    phrase: "for {value}"
    ask: "How many tickets?"
    user_says: "Tickets for {value}, please."
  state:
    optional: true
    phrase: "in {value}"
    ask: "In which state?"
    user_says: "Somewhere in {value}."
    user_asks: "Which state is that in?"
  city: {phrase: "in {value}", ask: "In which city?", user_says: "I am in {value}."}
  zip: {optional: true, label: zip code, ask: "Near which zip code?", user_says: "Near zip code {value}."}
  distanceconstraints:
    optional: true
    label: part of town
    phrase: "{value}"
    ask: "In which part of town?"
    answer: "The theater is {value}."
    user_says: "Somewhere {value}."
    user_asks: "Where in town is it?"
  video_format:
    optional: true
    label: format
    phrase: "in {value}"
    user_says: "In {value}, please."
    user_asks: "Which format is it in?"
  theater_chain: {optional: true, label: chain, user_says: "I prefer {value}.", user_asks: "Which chain is that?"}
  price:
    type: money
    optional: true
    phrase: "{value} a ticket"
    ask: "At what price?"
    answer: "A ticket costs {value}."
    user_says: "I want to pay {value} a ticket."
    user_asks: "How much is a ticket?"

tasks:
  ticket:
    table: showings.csv
    tell: [theater, starttime]
    user_asks: "Can I get tickets?"
    complete: "I have booked {row.moviename} for {numberofpeople} at {theater} in {row.city}. It starts {row.date} at {starttime}."

faq:
  - ask: ["Where can I park?", "Is there parking?"]
    answer: "Every theater has free parking for ticket holders."
  - ask: ["Can I bring my own food?", "Do you sell popcorn?"]
    answer: "Snacks and drinks are sold in the lobby. Please do not bring your own."
  - ask: ["Is there wheelchair access?", "Do you have accessible seats?"]
    answer: "Every screen has spaces for wheelchairs, with a seat beside each."
  - ask: ["How do I pay?", "Do you take cards?"]
    answer: "You pay at the box office, in cash or by card."

slots: [city, closing, date, distanceconstraints, greeting, moviename, numberofpeople, price, starttime, state, ticket,
        theater, zip, theater_chain, taskcomplete, video_format]

simulation:
  constraint_rate: {default: 0.05, starttime: 0.5, theater: 0.4, video_format: 0.2}
