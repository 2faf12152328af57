format: 2
concepts: {party: {range: [1, 16]}}
roles:
  date: {type: date, ask: "What day do you want to bowl?"}
  players: {concept: party, ask: "How many will be bowling?"}
  time: {type: time, ask: "What time do you want to start?"}
  lane: {optional: true, ask: "Which kind of lane would you like?"}
  name: {type: name}
tasks:
  game: {table: table.csv, tell: [price], types: {price: money}, complete: "Your lane is booked."}
faq:
  - {ask: ["Do you rent shoes?", "Can I wear my own shoes?"], answer: "Bowling shoes are required, and we lend them for free."}
  - {ask: ["Do you serve food?", "Is there a bar?"], answer: "Our snack bar serves pizza, burgers, soda and beer."}
  - {ask: ["Do you have bumpers?", "Are there ramps for small children?"], answer: "Every lane has bumpers and a ball ramp."}
  - {ask: ["Where are you?", "What is your address?"], answer: "We are at 218 Cannery Road."}
  - {ask: ["Is there parking?", "Where do I park?"], answer: "There is a free lot behind the building."}
  - {ask: ["How long is a session?", "How long do we get the lane for?"], answer: "Each session lasts 90 minutes."}
