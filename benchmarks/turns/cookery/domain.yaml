format: 2
concepts: {party: {range: [1, 10]}}
roles:
  class: {ask: "Which class would you like to take?"}
  date: {type: date, ask: "Which day would you like to come?"}
  cooks: {concept: party, ask: "How many of you are coming?"}
  time: {type: time, optional: true, ask: "What time would suit you?"}
  name: {type: name}
tasks:
  lesson: {table: table.csv, tell: [price], types: {price: money}, complete: "Your class is booked."}
faq:
  - {ask: ["What should I bring?", "Do I need my own apron?"], answer: "We supply aprons, knives and all the ingredients."}
  - {ask: ["Can you cater for allergies?", "Are there vegetarian options?"], answer: "We adapt every recipe for allergies and diets; tell the chef on arrival."}
  - {ask: ["How long is a class?", "How many hours does it take?"], answer: "Every class lasts two and a half hours."}
  - {ask: ["Can children come?", "Is there a minimum age?"], answer: "Children from ten are welcome with an adult."}
  - {ask: ["Do you sell gift vouchers?", "Can I give a class as a present?"], answer: "Gift vouchers are sold at the desk and last a year."}
  - {ask: ["Where is the school?", "What is your address?"], answer: "We are upstairs at 26 Malthouse Yard."}
