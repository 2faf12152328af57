format: 2
roles:
  ride: {ask: "What kind of ride or lesson would you like?"}
  date: {type: date, ask: "Which day would you like to ride?"}
  riders: {ask: "How many people will be riding?"}
  instructor: {optional: true, ask: "Is there an instructor you would like to ride with?"}
  time: {type: time, optional: true, ask: "What time would you like to start?"}
  name: {type: name}
  phone: {type: phone, region: US}
tasks:
  booking: {table: table.csv, tell: [price], types: {price: money}, complete: "Your ride is booked."}
faq:
  - {ask: ["Where are the stables?", "How do I get there?"], answer: "We are at 880 Cinder Creek Road, two miles past the grain elevator."}
  - {ask: ["What should I wear?", "Do I need riding boots?"], answer: "Wear long pants and closed shoes with a small heel."}
  - {ask: ["Do you provide helmets?", "Do I have to wear a helmet?"], answer: "Everyone must wear a helmet. We lend them free, or you may bring your own."}
  - {ask: ["Is there a weight limit?", "How heavy can a rider be?"], answer: "Our horses carry riders of up to 240 pounds, and our ponies up to 80."}
  - {ask: ["How old do children have to be?", "Is there a minimum age?"], answer: "Pony rides are from age three, and everything else from age eight."}
  - {ask: ["What happens if it rains?", "Do you ride in bad weather?"], answer: "Lessons move to the indoor arena. Outdoor rides go in light rain and are refunded in storms or snow."}
  - {ask: ["What is your cancellation policy?", "Is there a fee for cancelling?"], answer: "Cancelling is free until 48 hours before; after that we keep $20 a rider."}
  - {ask: ["Can I bring my dog?", "Are pets allowed?"], answer: "Please leave dogs and other pets at home, as they unsettle the horses."}
