# A salon with services and working hours, from which its appointments are worked out. The stylists are invented.
format: 2
name: salon
greeting: "Hello. Would you like to book, move or cancel an appointment?"

concepts:
  service: {synonyms: {haircut: [cut, trim], colour: [color, dye], blow-dry: [blowout]}}

roles:
  service: {ask: "What would you like to have done?"}
  date: {type: date, label: day, ask: "Which day would suit you?"}
  time: {type: time, optional: true, ask: "At what time?"}
  stylist: {optional: true, ask: "With which stylist?"}
  name: {type: name}
  phone: {type: phone, region: US}

tasks:
  appointment:
    table: services.csv
    hours: hours.csv
    resource: stylist
    duration: minutes
    price: price
    user_asks: "I would like an appointment."

faq:
  - ask: ["Where can I park?", "Is there a car park?"]
    answer: "There is street parking in front of the salon."
  - ask: ["Do I need a patch test?", "Do you test for allergies before a colour?"]
    answer: "Before a first colour, please drop in for a patch test at least two days ahead."
  - ask: ["Can I pay by card?", "Do you take cash?"]
    answer: "We take cards and cash."
  - ask: ["Is there a fee if I cancel?", "What is your cancellation policy?"]
    answer: "Moving or cancelling an appointment is free."

simulation:
  goal_user: {cancel_rate: 0.15, move_rate: 0.15}
