ride: Trail ride
date: January 13
riders: "2"
instructor: any
time: any
name: Dana Kessler
phone: 541 555 0172
