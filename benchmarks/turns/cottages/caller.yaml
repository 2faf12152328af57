area: Fernvale
bedrooms: 3 bedrooms
price: any
dogs: any
hot_tub: any
fireplace: any
