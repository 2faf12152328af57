treatment: Facial
date: January 14
therapist: any
time: any
name: Nora Whitlock
phone: 503 555 0148
