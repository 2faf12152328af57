# Lodging and events in Trentino, after Varges et al.: five concepts in eight roles.
# The towns are real. The hotels and events are invented.
format: 2
name: tourist

concepts:
  activity:
    values: [lodging, event]
    synonyms: {lodging: [hotel, room, guest house, bed and breakfast, B&B], event: [concert, festival, a show, things to do]}
  location: {column: town}
  stars: {range: [1, 5]}
  month: {type: month}
  day: {type: day}

roles:
  activity:
    ask: "Are you looking for lodging or an event?"
    phrase: "{value}"
    verify: "So this is about {value}, right?"
    user_says: "It is about {value}."
  location: {label: town, phrase: "in {value}", ask: "In which town?", verify: "In {value}, right?", user_says: "In {value}."}
  stars:
    optional: true
    label: number of stars
    phrase: "{value}-star"
    ask: "How many stars?"
    verify: "{value}-star, right?"
    answer: "It is a {value}-star hotel."
    user_says: "With {value} stars."
    user_asks: "How many stars does it have?"
  checkin_month:
    concept: month
    label: month of arrival
    phrase: "from {value}"
    ask: "In which month do you arrive?"
    verify: "You arrive in {value}, right?"
    user_says: "I arrive in {value}."
    cues: [from, arriving]
  checkin_day:
    concept: day
    label: day of arrival
    phrase: "arriving on day {value}"
    ask: "On which day do you arrive?"
    verify: "You arrive on day {value}, right?"
    user_says: "I arrive on day {value}."
    cues: [from, arriving]
  checkout_month:
    concept: month
    label: month of departure
    phrase: "to {value}"
    ask: "In which month do you leave?"
    verify: "You leave in {value}, right?"
    user_says: "I leave in {value}."
    cues: [until, leaving]
  checkout_day:
    concept: day
    label: day of departure
    phrase: "leaving on day {value}"
    ask: "On which day do you leave?"
    verify: "You leave on day {value}, right?"
    user_says: "I leave on day {value}."
    cues: [until, leaving]
  event_month:
    concept: month
    label: month of the event
    phrase: "in {value}"
    ask: "For which month?"
    verify: "In {value}, right?"
    user_says: "It should take place in {value}."
    cues: [happening, going on, "what's on", held, taking place, attend]

rules: [checkout > checkin]

graph:
  all:
    - activity
    - one:
        - task: lodging
          when: {activity: lodging}
          all: [location, stars, checkin_month, checkin_day, checkout_month, checkout_day]
        - task: event
          when: {activity: event}
          all: [location, event_month]

tasks:
  lodging:
    table: hotels.csv
    match: {location: town, stars: stars}
    types: {price_per_night: money}
    complete: "{row.name} in {location} is booked from {checkin_month} {checkin_day} to {checkout_month} {checkout_day}, at {row.price_per_night} a night."
  event:
    table: events.csv
    match: {location: town, event_month: month}
    types: {event_day: day}
    books: false
    complete: "{row.title} is on in {location} on {event_month} {row.event_day}."

faq:
  - ask: ["How do I pay?", "Do I need to pay a deposit?"]
    answer: "There is no deposit. You pay at the hotel when you leave."
  - ask: ["Is breakfast included?", "Do they serve breakfast?"]
    answer: "Breakfast is included at every hotel that I can book."
  - ask: ["Can I bring my dog?", "Are pets allowed?"]
    answer: "Each hotel has its own rule for pets, so please ask there before you travel."

simulation:
  max_exchanges: 40
  constraint_rate: {stars: 0.8}
  channel: {error_rate: {default: 0.2, location: 0.35, day: 0.3}}
