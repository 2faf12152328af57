origin: Port Ansel
destination: Gull Cay
date: January 14
passengers: 2 people
time: any
