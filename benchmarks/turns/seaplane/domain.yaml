format: 2
roles:
  origin: {ask: "Where would you like to fly from?"}
  destination: {ask: "Where would you like to fly to?"}
  date: {type: date, ask: "Which day would you like to fly?"}
  time: {type: time, optional: true, ask: "What time would you like to leave?"}
  fare: {optional: true, ask: "Which fare would you like?"}
  name: {type: name}
  phone: {type: phone, region: US}
tasks:
  flight: {table: table.csv, tell: [price], types: {price: money}, complete: "Your flight is booked."}
faq:
  - {ask: ["How much luggage can I bring?", "What is the baggage allowance?"], answer: "Each passenger may bring 25 pounds in soft bags; extra weight is $2 a pound if there is room."}
  - {ask: ["Can I bring my dog?", "Are pets allowed on board?"], answer: "Cats and dogs under 20 pounds fly in a carrier for $15; larger animals cannot fly, except service dogs."}
  - {ask: ["How early should I arrive?", "When does check-in close?"], answer: "Please be at the dock 30 minutes before departure; check-in closes 15 minutes before."}
  - {ask: ["What happens in bad weather?", "Do you fly in fog?"], answer: "We do not fly in fog or high wind. If we call a flight off, you get the next seat or all your money back."}
  - {ask: ["Is there parking?", "Where can I leave my car?"], answer: "Every dock has a parking lot, at $8 a day."}
  - {ask: ["Do I need identification?", "Do I need a passport?"], answer: "Adults need a photo ID such as a driver's license. No passport is needed."}
  - {ask: ["Is the plane wheelchair accessible?", "Can you help me board?"], answer: "Boarding means three steps up a ladder. Our crew can help, and folding wheelchairs travel free."}
  - {ask: ["What is your cancellation policy?", "Can I get a refund?"], answer: "Flexible fares are refunded in full until departure. Saver fares are refunded until 48 hours before."}
