format: 2
roles:
  service: {ask: "What would you like to have done?"}
  stylist: {optional: true, ask: "Which stylist would you like?"}
  date: {type: date, ask: "What day works for you?"}
  time: {type: time, optional: true, ask: "What time works for you?"}
  name: {type: name}
tasks:
  appointment: {table: table.csv, tell: [price], types: {price: money}, complete: "You are booked in."}
faq:
  - {ask: ["Where is the salon?", "How do I find you?"], answer: "We are at 52 Linnet Street, above the florist."}
  - {ask: ["Do I need a patch test?", "Do you test for dye allergies?"], answer: "New color clients need a patch test 48 hours ahead."}
  - {ask: ["How can I pay?", "Do you accept cards?"], answer: "We take cards, phone payments and cash."}
  - {ask: ["What if I am late?", "How long do you hold an appointment?"], answer: "We hold your chair for fifteen minutes."}
  - {ask: ["Do you sell gift vouchers?", "Can I buy a gift card?"], answer: "Gift cards are sold at the desk in any amount."}
  - {ask: ["Should I wash my hair first?", "Is a shampoo included?"], answer: "A wash is included, so come as you are."}
