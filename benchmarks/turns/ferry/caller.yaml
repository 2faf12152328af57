origin: Port Selwyn
destination: Tern Island
date: January 14
passengers: 3 people
time: any
name: Colin Ashgrove
