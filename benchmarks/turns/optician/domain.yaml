format: 2
roles:
  service: {ask: "What would you like to come in for?"}
  date: {type: date, ask: "Which day is good for you?"}
  time: {type: time, optional: true, ask: "What time would you like?"}
  name: {type: name}
  phone: {type: phone, region: US}
tasks:
  appointment: {table: table.csv, tell: [price], types: {price: money}, complete: "Your appointment is booked."}
faq:
  - {ask: ["Do you take insurance?", "Is my vision plan accepted?"], answer: "We accept all major vision plans."}
  - {ask: ["Can I drive afterwards?", "Will you dilate my pupils?"], answer: "If we use drops, do not drive for four hours."}
  - {ask: ["What should I bring?", "Do I need my old prescription?"], answer: "Bring your current glasses and a list of your medicines."}
  - {ask: ["How long do new glasses take?", "When will my glasses be ready?"], answer: "New glasses are ready in about a week."}
  - {ask: ["Where are you?", "What is your address?"], answer: "We are at 91 Lantern Street, beside the library."}
  - {ask: ["Is there a cancellation fee?", "What if I miss my appointment?"], answer: "There is no fee for cancelled or missed appointments."}
