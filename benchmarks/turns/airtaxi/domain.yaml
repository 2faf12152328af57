format: 2
concepts: {airfield: {column: origin}, party: {range: [1, 8]}}
roles:
  origin: {concept: airfield, ask: "Where are you flying from?"}
  destination: {concept: airfield, ask: "Where would you like to fly to?"}
  date: {type: date, ask: "What day are you flying?"}
  passengers: {concept: party, ask: "How many passengers?"}
  time: {type: time, optional: true, ask: "What time would you like to take off?"}
tasks:
  flight: {table: table.csv, match: {origin: origin, destination: destination, date: date, time: time}, tell: [fare], types: {fare: money}, complete: "Your flight is booked."}
faq:
  - {ask: ["What is the baggage allowance?", "How heavy can my bag be?"], answer: "Each passenger may bring 33 pounds in soft bags."}
  - {ask: ["What happens in bad weather?", "What if the flight cannot go?"], answer: "If weather grounds us, we rebook or refund you in full."}
  - {ask: ["When should I check in?", "How early do I need to arrive?"], answer: "Check in thirty minutes before take-off."}
  - {ask: ["Can I bring a pet?", "Are dogs allowed on the plane?"], answer: "Cats and dogs fly free in a carrier."}
  - {ask: ["Do I need ID?", "Do I need a passport?"], answer: "Any photo ID will do."}
  - {ask: ["Is there parking at the airfield?", "Where can I leave my car?"], answer: "Every airfield has free parking."}
