lesson: Parking practice
gearbox: automatic
date: January 12
time: any
name: Nora Whitlock
phone: 312 555 0148
