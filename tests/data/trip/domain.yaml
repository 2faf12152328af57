format: 2
name: trip
concepts: {guests: {range: [1, 6]}}
roles:
  town: {}
  date: {type: date}
  food: {}
  time: {type: time, optional: true}
  guests: {}
tasks:
  hotel: {table: hotels.csv, tell: [name], capacity: 1}
  dinner: {table: dinners.csv, tell: [name], capacity: 6, party: guests}
