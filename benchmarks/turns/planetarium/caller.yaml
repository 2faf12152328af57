show: Black Holes
date: January 15
tickets: 2
time: any
seating: any
name: Renata Voss
phone: 614 555 0126
