sport: Tennis
date: January 12
players: 2 people
time: 6:00 pm
court: any
name: Owen Tarrant
