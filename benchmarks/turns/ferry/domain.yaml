format: 2
concepts: {port: {column: origin}, party: {range: [1, 10]}}
roles:
  origin: {concept: port, ask: "Which port are you sailing from?"}
  destination: {concept: port, ask: "Where are you sailing to?"}
  date: {type: date, ask: "On which day will you travel?"}
  passengers: {concept: party, ask: "How many passengers?"}
  time: {type: time, optional: true, ask: "What time would you like to sail?"}
  name: {type: name}
tasks:
  crossing: {table: table.csv, match: {origin: origin, destination: destination, date: date, time: time}, tell: [fare], types: {fare: money}, complete: "Your crossing is booked."}
faq:
  - {ask: ["Can I bring my car?", "Do you carry vehicles or bicycles?"], answer: "We carry no motor vehicles; bicycles go free."}
  - {ask: ["Are dogs allowed?", "Can I bring a pet?"], answer: "Pets travel free, on a leash or in a carrier."}
  - {ask: ["How early should I arrive?", "When does boarding close?"], answer: "Boarding closes 20 minutes before departure."}
  - {ask: ["Is there food on board?", "Can I buy a drink?"], answer: "Every boat has a cafe with snacks and hot drinks."}
  - {ask: ["What happens in bad weather?", "What if the sailing is called off?"], answer: "If weather stops a sailing, you get the next boat or a full refund."}
  - {ask: ["Is the ferry wheelchair accessible?", "Are there steps?"], answer: "Every boat has a ramp and a step-free main deck."}
