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

simulation:
  goal_user: {cancel_rate: 0.15, move_rate: 0.15}
