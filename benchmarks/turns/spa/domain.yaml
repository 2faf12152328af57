format: 2
roles:
  treatment: {ask: "Which treatment would you like?"}
  date: {type: date, ask: "Which day would you like to come in?"}
  therapist: {optional: true, ask: "Is there a therapist you would like to see?"}
  time: {type: time, optional: true, ask: "What time would suit you?"}
  name: {type: name}
  phone: {type: phone, region: US}
tasks:
  appointment: {table: table.csv, tell: [price], types: {price: money}, complete: "Your treatment is booked."}
faq:
  - {ask: ["Where are you?", "What is your address?"], answer: "We are at 26 Larkspur Walk, behind the library."}
  - {ask: ["What should I bring?", "Do you provide robes and towels?"], answer: "We provide a robe, towels and slippers, so bring only a swimsuit."}
  - {ask: ["Can I use the pool?", "Is the sauna included?"], answer: "The pool, sauna and steam room are free with any treatment."}
  - {ask: ["Do you sell gift cards?", "Can I pay with a voucher?"], answer: "We sell gift cards at the desk and take them for any treatment."}
  - {ask: ["Can I have a treatment while pregnant?", "Is it safe in pregnancy?"], answer: "After the first trimester we can adapt every treatment except hot stones."}
  - {ask: ["What is your cancellation policy?", "Is there a fee for cancelling?"], answer: "Cancelling is free until 24 hours before; after that we charge half."}
