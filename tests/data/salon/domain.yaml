format: 2
table: table.csv
ask: [stylist, day, time]
types: {day: weekday, time: time}
books: true
concepts: {guests: {range: [1, 6]}}
roles:
  guests: {}
  name: {type: name}
  phone: {type: phone, region: US}
  email: {type: email, optional: true}
