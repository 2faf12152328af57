service: Haircut
stylist: any
date: January 14
time: any
name: Nora Pellham
