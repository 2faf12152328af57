class: Fresh pasta
date: January 16
cooks: 3 people
time: any
name: Nora Whitlock
