# An appointment line. The doctors are invented. A weekday is the next one, so the schedule is always the coming week's.
format: 2
name: clinic
greeting: "Hello. Would you like to book, move or cancel an appointment?"

roles:
  date: {type: date, label: day, ask: "Which day would suit you?"}
  time: {type: time, optional: true, ask: "At what time?"}
  doctor: {optional: true, phrase: "with {value}", ask: "With which doctor?"}
  name: {type: name}
  phone: {type: phone, region: US}

tasks:
  appointment:
    table: slots.csv
    capacity: 1
    user_asks: "I would like an appointment."
    complete: "Your appointment with {row.doctor} on {row.date} at {row.time} is booked."

faq:
  - ask: ["Where can I park?", "Is there a car park?"]
    answer: "There is free parking behind the building."
  - ask: ["What should I bring?", "Do I need my insurance card?"]
    answer: "Please bring your insurance card and a list of the medicines that you take."
  - ask: ["Is there wheelchair access?", "Do you have a lift?"]
    answer: "The entrance has no steps, and every room is on the ground floor."
  - ask: ["Is there a fee if I cancel?", "What is your cancellation policy?"]
    answer: "Moving or cancelling an appointment is free."

simulation:
  goal_user: {cancel_rate: 0.15, move_rate: 0.15}
