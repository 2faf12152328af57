date: January 16
players: 5 people
time: 6:30 pm
lane: any
name: Nora Quill
