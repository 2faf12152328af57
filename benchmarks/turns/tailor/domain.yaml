format: 2
roles:
  service: {ask: "What can we do for you?"}
  shop: {ask: "Which of our shops would you like to come to?"}
  date: {type: date, ask: "Which day would you like your appointment?"}
  time: {type: time, optional: true, ask: "What time of day is best for you?"}
  tailor: {optional: true, ask: "Would you like a particular tailor?"}
  name: {type: name}
  phone: {type: phone, region: US}
tasks:
  appointment: {table: table.csv, tell: [price], types: {price: money}, complete: "Your appointment is booked."}
faq:
  - {ask: ["How long do alterations take?", "When will my clothes be ready?"], answer: "Most work is ready in a week. Wedding dresses and custom shirts take four weeks."}
  - {ask: ["Do you offer a rush service?", "Can you do it the same day?"], answer: "We can finish hems and zippers the same day for $15 extra."}
  - {ask: ["What should I bring to a fitting?", "Should I bring my shoes?"], answer: "Bring the clean garment, and the shoes and underclothes that you will wear with it."}
  - {ask: ["Where can I park?", "Is there parking?"], answer: "Both shops have free customer parking at the back."}
  - {ask: ["How can I pay?", "Do you take credit cards?"], answer: "We take cash, cards and phone payments when you collect, but no checks."}
  - {ask: ["Do you work on leather?", "Can you alter suede or fur?"], answer: "We work on leather and suede, but not on fur."}
  - {ask: ["What if it still doesn't fit?", "Do you guarantee your work?"], answer: "Bring it back within 30 days and we will redo the work free."}
  - {ask: ["Do you do dry cleaning?", "Can you clean or press my clothes?"], answer: "We press everything that we alter, but we do not do dry cleaning."}
