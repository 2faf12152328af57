service: Suit alteration
shop: Old Town
date: January 14
time: any
tailor: any
name: Marcus Oyelaran
phone: 614 555 0139
