format: 2
concepts: {station: {column: origin}, party: {range: [1, 8]}}
roles:
  origin: {concept: station, ask: "Which station are you starting from?"}
  destination: {concept: station, ask: "Where are you travelling to?"}
  date: {type: date, ask: "What day are you travelling?"}
  travellers: {concept: party, ask: "How many tickets do you need?"}
  time: {type: time, optional: true, ask: "When would you like to depart?"}
  class: {optional: true, ask: "Standard or first class?"}
tasks:
  ticket: {table: table.csv, match: {origin: origin, destination: destination, date: date, time: time, class: class}, tell: [fare], types: {fare: money}, complete: "Your seats are booked."}
faq:
  - {ask: ["Can I bring a bicycle?", "Is there space for bikes?"], answer: "Bikes travel free in the rear carriage."}
  - {ask: ["Is there a cafe on the train?", "Can I buy food on board?"], answer: "A trolley sells snacks and drinks on every train."}
  - {ask: ["How do I get my ticket?", "Do I need to print the ticket?"], answer: "Collect tickets from any station machine with your reference."}
  - {ask: ["What if the train is delayed?", "Do you pay compensation?"], answer: "We refund half the fare for delays of over thirty minutes."}
  - {ask: ["Are pets allowed?", "Can my dog travel?"], answer: "Pets travel free on a lead or in a carrier."}
  - {ask: ["Is there a senior discount?", "Do students pay less?"], answer: "Seniors and students can claim a third back at the ticket office."}
