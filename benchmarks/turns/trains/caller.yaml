origin: Kelbrook
destination: Wexley
date: January 13
travellers: 2 people
time: any
class: any
