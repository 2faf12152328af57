format: 2
roles:
  show: {ask: "Which show would you like to see?"}
  date: {type: date, ask: "Which day would you like to come?"}
  tickets: {ask: "How many tickets would you like?"}
  time: {type: time, optional: true, ask: "What time would you like?"}
  seating: {optional: true, ask: "Where would you like to sit?"}
  name: {type: name}
  phone: {type: phone, region: US}
tasks:
  visit: {table: table.csv, tell: [price], types: {price: money}, complete: "Your tickets are booked."}
faq:
  - {ask: ["Where are you?", "How do I get there?"], answer: "We are at 400 Observatory Drive in Linden Park, at the last stop of bus 12."}
  - {ask: ["How long is a show?", "How long does it last?"], answer: "Every show lasts about 45 minutes, with no intermission."}
  - {ask: ["Is it suitable for children?", "Is there a minimum age?"], answer: "Little Stargazers is made for ages 3 to 7. We suggest the other shows for ages 8 and up."}
  - {ask: ["Can I bring food or drinks?", "Is there a cafe?"], answer: "Only water is allowed in the dome. The cafe in the lobby is open all day."}
  - {ask: ["What if I am late?", "How early should I arrive?"], answer: "Doors open 20 minutes before the show. Nobody is let in once the lights are down."}
  - {ask: ["Is it wheelchair accessible?", "Do you have help for the hard of hearing?"], answer: "The dome is step-free, with wheelchair spaces in every section, and we lend headsets and caption screens."}
  - {ask: ["Is there parking?", "Where can I leave my car?"], answer: "Parking is free in the lot behind the dome."}
  - {ask: ["Can I get a refund?", "What is your cancellation policy?"], answer: "We refund tickets in full until two hours before the show."}
