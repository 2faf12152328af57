format: 2
roles:
  lesson: {ask: "Which kind of lesson would you like?"}
  gearbox: {ask: "Manual or automatic?"}
  date: {type: date, ask: "Which day would you like to drive?"}
  time: {type: time, optional: true, ask: "What time suits you?"}
  name: {type: name}
  phone: {type: phone, region: US}
tasks:
  drive: {table: table.csv, tell: [price], types: {price: money}, complete: "Your lesson is booked."}
faq:
  - {ask: ["Do I need a learner's permit?", "What documents should I bring?"], answer: "Bring your learner's permit to every lesson."}
  - {ask: ["Do you pick me up?", "Where does the lesson start?"], answer: "We collect you from any address in town, or you can start at 18 Tanner Road."}
  - {ask: ["How long is a lesson?", "How much time should I allow?"], answer: "Every lesson lasts 90 minutes."}
  - {ask: ["How can I pay?", "Do you take cards?"], answer: "Pay the instructor by card or in cash."}
  - {ask: ["What is your cancellation policy?", "Is there a fee for cancelling?"], answer: "Cancelling is free until 24 hours before the lesson."}
  - {ask: ["Is there a minimum age?", "How old do I have to be?"], answer: "We teach anyone aged 16 or over."}
