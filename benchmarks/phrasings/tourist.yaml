# Held-out wordings, model-written from the domain file alone. Do not build an understander from them.
# Model-written test phrasings.
format: 1
says:
  activity:
    - "i'm looking for {value}"
    - "Can you help me find {value}?"
    - "need {value}"
    - "What we're after is {value}."
    - "hi, im trying to sort out {value} for our trip"
    - "I'd be interested in {value}."
  location:
    - "we're heading to {value}"
    - "Do you have anything in {value}?"
    - "town is {value}"
    - "somewhere around {value} would be lovely"
    - "Our trip is to {value} this year."
    - "it shoud be in {value}"
  stars:
    - "{value} stars please"
    - "We'd like something rated {value} stars."
    - "ideally a {value} star place"
    - "Do you have any {value}-star options?"
    - "star rating should be {value}"
    - "we normally go for {value} stars so that again"
  checkin_month:
    - "we get there in {value}"
    - "Check-in would be in {value}."
    - "arrival month is {value}"
    - "Our stay starts in {value}."
    - "we'll be checking in sometime in {value}"
    - "im ariving in {value}"
  checkin_day:
    - "checking in on the {value}"
    - "We get into town on the {value}."
    - "arrival day: {value}"
    - "Our first night is the {value}."
    - "we should be there starting the {value}"
    - "I'd need it from the {value} onwards."
  checkout_month:
    - "we head home in {value}"
    - "Check-out is in {value}."
    - "departure month is {value}"
    - "We'll be staying through to {value}."
    - "our stay ends in {value}"
    - "ill be checking out in {value}"
  checkout_day:
    - "checking out on the {value}"
    - "We go home on the {value}."
    - "departure day: {value}"
    - "We'd stay till the {value}."
    - "we have to be off on the {value}"
    - "I'll be leavng on the morning of the {value}."
  event_month:
    - "what's on in {value}"
    - "I'd like to catch something happening in {value}."
    - "it should take place in {value}"
    - "Is anything going on during {value}?"
    - "hoping to attend one in {value}"
    - "Show me the listings for {value}."
answers:
  activity:
    - "{value}"
    - "{value} please"
    - "We need {value}."
    - "oh, {value}"
    - "Just {value} for now."
  location:
    - "{value}"
    - "in {value}"
    - "We were thinking of {value}."
    - "{value} if possible"
    - "probably {value}"
  stars:
    - "{value}"
    - "{value} stars"
    - "{value} would be good"
    - "Let's say {value}."
    - "a {value} star is fine"
  checkin_month:
    - "{value}"
    - "in {value}"
    - "That'll be {value}."
    - "we're coming in {value}"
    - "{value}, all being well"
  checkin_day:
    - "{value}"
    - "the {value}"
    - "On the {value}, in the afternoon."
    - "should be the {value}"
    - "We land on the {value}."
  checkout_month:
    - "{value}"
    - "in {value}"
    - "It'd be {value}."
    - "not until {value}"
    - "We go back in {value}."
  checkout_day:
    - "{value}"
    - "on the {value}"
    - "The {value}, I think."
    - "we're out on the {value}"
    - "make it the {value}"
  event_month:
    - "{value}"
    - "sometime in {value}"
    - "{value} would suit us."
    - "how about {value}"
    - "for {value} pls"
any:
  default:
    - "don't mind"
    - "Any is fine."
    - "no preference really"
    - "whatever's available"
    - "It makes no difference to me."
    - "not important"
    - "I'll leave that to you."
    - "anything goes"
    - "we're not picky"
    - "doesnt matter tbh"
  stars:
    - "any star rating is fine"
    - "I don't care how many stars it has."
    - "stars dont matter to us"
    - "We're not fussy about the rating."
asks:
  stars:
    - "whats the star rating"
    - "How many stars is that place?"
    - "what category is the hotel"
    - "Could you tell me how it's rated, star-wise?"
    - "and its how many stars?"
acts:
  book:
    - "please book it"
    - "Go ahead and make the reservation."
    - "id like to make a booking"
    - "Can you reserve that for me?"
    - "lets lock it in"
    - "We'll take it."
    - "book that one pls"
    - "I'm ready to reserve."
    - "Could you get that booked for us?"
  "yes":
    - "yes"
    - "That's correct."
    - "yeah"
    - "right"
    - "Yes, exactly."
    - "yep thats the one"
    - "Spot on."
    - "sure is"
    - "mhm"
    - "Indeed."
  "no":
    - "no"
    - "No, that's wrong."
    - "nope"
    - "thats not right"
    - "You've got that mixed up."
    - "no no"
    - "I didn't say that."
    - "incorrect"
    - "Afraid not."
  thanks:
    - "thank you"
    - "Lovely, thanks a lot!"
    - "great thx"
    - "That's perfect."
    - "cheers"
    - "Wonderful, we're looking forward to it."
    - "many thanks for your help"
    - "Brilliant, much appreciated."
    - "thnaks"
  bye:
    - "bye"
    - "Goodbye!"
    - "bye bye"
    - "That's everything, have a nice day."
    - "see you"
    - "I have to run now."
    - "bye for now"
    - "All the best, good night."
    - "thats all i needed, ciao"
  unsure:
    - "sorry?"
    - "I don't understand."
    - "what does that mean"
    - "Pardon?"
    - "can you repeat that"
    - "You've lost me."
    - "eh?"
    - "Could you rephrase the question?"
    - "im confused"
values:
  "activity":
    "lodging": ["a hotel", "a place to stay", "accommodation", "a room", "somewhere to sleep", "accomodation"]
    "event": ["an event", "local events", "a festival", "a concert", "something fun to attend"]
  "location":
    "Ala": ["ala"]
    "Andalo": ["andalo", "Andallo"]
    "Arco": ["arco"]
    "Canazei": ["canazei", "Canazzei", "canazie"]
    "Cavalese": ["cavalese", "Cavallese"]
    "Cles": ["cles"]
    "Folgaria": ["folgaria", "Folgarria"]
    "Lavis": ["lavis"]
    "Levico": ["levico", "Levico Terme", "Levicco"]
    "Moena": ["moena", "Moenna"]
    "Molveno": ["molveno", "Molvenno"]
    "Mori": ["mori"]
    "Pergine": ["pergine", "Pergine Valsugana", "Pergnie"]
    "Pinzolo": ["pinzolo", "Pinzollo"]
    "Predazzo": ["predazzo", "Predazo"]
    "Riva del Garda": ["Riva", "riva del garda", "Riva di Garda"]
    "Rovereto": ["rovereto", "Roveretto", "Roverto"]
    "Tesero": ["tesero", "Tessero"]
    "Torbole": ["torbole", "Torbole sul Garda", "Torbolle"]
    "Trento": ["trento", "Trent", "Trneto"]
  "stars":
    "1": ["one", "One"]
    "2": ["two", "Two"]
    "3": ["three", "Three"]
    "4": ["four", "Four"]
    "5": ["five", "Five"]
  "month":
    "January": ["Jan", "january", "Janurary"]
    "February": ["feb", "Febuary", "february"]
    "March": ["Mar", "march"]
    "April": ["Apr", "april", "Apirl"]
    "May": ["may"]
    "June": ["Jun", "june"]
    "July": ["jul", "july"]
    "August": ["Aug", "august", "Agust"]
    "September": ["Sept", "sep", "Septmber"]
    "October": ["Oct.", "october", "Ocotber"]
    "November": ["nov", "november", "Novemeber"]
    "December": ["Dec", "december", "Decmber"]
  "day":
    "1": ["1st", "first", "01"]
    "2": ["2nd", "second", "02"]
    "3": ["3rd", "third", "03"]
    "4": ["4th", "fourth", "04"]
    "5": ["5th", "fifth", "05"]
    "6": ["6th", "sixth", "06"]
    "7": ["7th", "seventh", "07"]
    "8": ["8th", "eighth", "08"]
    "9": ["9th", "ninth", "09"]
    "10": ["10th", "tenth"]
    "11": ["11th", "eleventh"]
    "12": ["12th", "twelfth"]
    "13": ["13th", "thirteenth"]
    "14": ["14th", "fourteenth"]
    "15": ["15th", "fifteenth"]
    "16": ["16th", "sixteenth"]
    "17": ["17th", "seventeenth"]
    "18": ["18th", "eighteenth"]
    "19": ["19th", "nineteenth"]
    "20": ["20th", "twentieth"]
    "21": ["21st", "twenty-first", "twenty first"]
    "22": ["22nd", "twenty-second", "twenty second"]
    "23": ["23rd", "twenty-third", "twenty third"]
    "24": ["24th", "twenty-fourth", "twenty fourth"]
    "25": ["25th", "twenty-fifth", "twenty fifth"]
    "26": ["26th", "twenty-sixth", "twenty sixth"]
    "27": ["27th", "twenty-seventh", "twenty seventh"]
    "28": ["28th", "twenty-eighth", "twenty eighth"]
    "29": ["29th", "twenty-ninth", "twenty ninth"]
    "30": ["30th", "thirtieth"]
    "31": ["31st", "thirty-first", "thirty first"]
