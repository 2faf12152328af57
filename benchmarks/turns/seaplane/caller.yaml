origin: Port Ansel
destination: Heron Island
date: January 13
time: any
fare: any
name: Dale Okafor
phone: 206 555 0173
