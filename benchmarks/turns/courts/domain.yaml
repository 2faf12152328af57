format: 2
concepts: {party: {range: [1, 6]}}
roles:
  sport: {ask: "Is that for tennis or squash?"}
  date: {type: date, ask: "Which day do you want to play?"}
  players: {concept: party, ask: "How many will be playing?"}
  time: {type: time, ask: "What time do you want to start?"}
  court: {optional: true, ask: "Do you want a particular court?"}
  name: {type: name}
tasks:
  hire: {table: table.csv, tell: [fee], types: {fee: money}, complete: "Your court is booked."}
faq:
  - {ask: ["Do I have to be a member?", "Can visitors play?"], answer: "Anyone may hire a court; you need not be a member."}
  - {ask: ["Can I rent a racket?", "Do you have balls?"], answer: "The desk lends rackets for $4 and sells balls."}
  - {ask: ["What shoes do I need?", "Is there a dress code?"], answer: "Wear any sports clothes, with non-marking shoes."}
  - {ask: ["Are there showers?", "Do you have lockers?"], answer: "Both changing rooms have showers and free lockers."}
  - {ask: ["Is there parking?", "Where can I leave my car?"], answer: "Parking is free behind the clubhouse."}
  - {ask: ["What happens if it rains?", "Do you close in bad weather?"], answer: "Every court is under a roof, so play goes on in any weather."}
