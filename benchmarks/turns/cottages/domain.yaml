format: 2
roles:
  area: {ask: "Which area would you like to stay in?"}
  bedrooms: {type: number, ask: "How many bedrooms do you need?"}
  price: {type: money, optional: true, ask: "What would you like to spend for the week?"}
  dogs: {optional: true, ask: "Do you need a cottage that takes dogs?"}
  hot_tub: {optional: true, ask: "Would you like a hot tub?"}
  fireplace: {optional: true, ask: "Would you like a fireplace?"}
tasks:
  stay: {table: table.csv, tell: [cottage], complete: "The cottage is reserved for you."}
faq:
  - {ask: ["What time is check-in?", "When do we have to check out?"], answer: "Check-in is from 4 pm, and check-out is by 10 am."}
  - {ask: ["Are linen and towels provided?", "Do we need to bring bedding?"], answer: "Bed linen and towels are provided."}
  - {ask: ["How much is the deposit?", "Do I pay anything up front?"], answer: "We take a quarter of the price as a deposit."}
  - {ask: ["Is there wifi?", "Do the cottages have internet?"], answer: "Every cottage has free wifi."}
  - {ask: ["How do we get the keys?", "Will someone let us in?"], answer: "The keys are in a lockbox by the door, and we text you the code."}
  - {ask: ["What is your cancellation policy?", "Can I get a refund?"], answer: "You get a full refund until 30 days before arrival."}
