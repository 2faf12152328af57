# Held-out wordings, model-written from the domain file alone. Do not build an understander from them.
# Model-written test phrasings.
format: 1
says:
  moviename:
    - "my kids have been begging to watch {value}"
    - "is {value} still playing?"
    - "movie: {value}"
    - "We were hoping to catch {value}."
    - "heard good things about {value} so lets do that one"
    - "The film I'm after is {value}."
  theater:
    - "we usually go to {value} so there please"
    - "Can you check what {value} has?"
    - "theater should be {value}"
    - "{value} is the cinema I'd like."
    - "id like to watch it over at {value}"
    - "Let's do the {value} location."
  starttime:
    - "the {value} showing would be perfect"
    - "Anything at {value}?"
    - "showtime {value}"
    - "I'll be coming straight from work, so {value} suits me best."
    - "lookin for one that begins at {value}"
    - "Put us in the {value} screening."
  date:
    - "it's for {value}"
    - "Do you have anything on for {value}?"
    - "{value} is the only day we're all free"
    - "need seats for {value}"
    - "I've got {value} off, so let's go then."
    - "thinking of goin {value}"
  numberofpeople:
    - "i need {value} tix"
    - "There'll be {value} of us."
    - "party of {value}"
    - "Could you get me {value} seats?"
    - "{value} adults"
    - "we're {value} in total including me"
  state:
    - "we live in the state of {value}"
    - "State is {value}."
    - "im in {value} btw"
    - "It needs to be a cinema in {value}."
    - "only show me theaters in the state of {value} pls"
    - "I'm based out in {value}, if you need the state."
  city:
    - "we're visiting {value} this week"
    - "What do you have around {value}?"
    - "city is {value}"
    - "i live in {value} so look there"
    - "Just moved to {value}!"
    - "{value} area theaters pls"
  zip:
    - "my zip is {value}"
    - "Anything close to {value}? That's my postal code."
    - "zipcode {value}"
    - "we live in the {value} zip"
    - "Please search around ZIP {value}."
    - "somthing in or near the {value} area"
  distanceconstraints:
    - "ideally a theater {value}"
    - "We're having dinner {value}, so the cinema should be there too."
    - "is there a place {value}"
    - "Keep it {value} if you can."
    - "id rather go to one thats {value}"
    - "{value} would be easiest for us to get to"
  video_format:
    - "we'd like the {value} version"
    - "Do they show it in {value}?"
    - "has to be {value}"
    - "{value} screening pls"
    - "My son is set on watching it in {value}."
    - "format shoud be {value}"
  theater_chain:
    - "i have a gift card for {value} so one of theirs"
    - "Any {value} location will do."
    - "chain: {value}"
    - "We're members at {value}, so let's stick with that chain."
    - "can it be one of the {value} theaters"
    - "I always go with {value} cinemas."
  price:
    - "my budget is {value} each"
    - "Got any seats for {value}?"
    - "the {value} tickets please"
    - "looking to spend {value} per person"
    - "{value} a head is what I had in mind."
    - "price should be {value}"
answers:
  moviename:
    - "{value}"
    - "{value} please"
    - "um the one called {value}"
    - "We've settled on {value}."
    - "lets go with {value}"
  theater:
    - "{value}"
    - "{value} if possible"
    - "Probably {value}."
    - "the one we like is {value}"
    - "Let's try {value}, it's close to us."
  starttime:
    - "{value}"
    - "{value} works"
    - "how about {value}"
    - "Could we do the {value} one?"
    - "i guess {value}"
  date:
    - "{value}"
    - "{value} pls"
    - "We were thinking {value}."
    - "hopefully {value}"
    - "{value}, if there's still room"
  numberofpeople:
    - "{value}"
    - "just {value}"
    - "We'll need {value}."
    - "{value} tickets please"
    - "let me count... {value}"
  state:
    - "{value}"
    - "that'd be {value}"
    - "We're in {value}."
    - "its {value}"
    - "Here in {value}."
  city:
    - "{value}"
    - "in {value}"
    - "Oh sorry, {value}."
    - "im near {value}"
    - "{value} is closest for us"
  zip:
    - "{value}"
    - "it's {value}"
    - "try {value}"
    - "Mine is {value}."
    - "{value} i think"
  distanceconstraints:
    - "{value}"
    - "preferably {value}"
    - "Something {value} would be nice."
    - "{value} if theres one"
    - "Hmm, let's say {value}."
  video_format:
    - "{value}"
    - "{value} for sure"
    - "We'll go for {value}."
    - "make it {value}"
    - "{value} is fine"
  theater_chain:
    - "{value}"
    - "we like {value}"
    - "{value}, ideally."
    - "go with {value}"
    - "Usually {value}, so that one."
  price:
    - "{value}"
    - "{value} each"
    - "around {value}"
    - "I can do {value}."
    - "{value} per ticket sounds fair"
any:
  default:
    - "doesn't matter"
    - "any"
    - "No preference."
    - "whatever you've got"
    - "I'm easy, you pick."
    - "dont really care"
    - "Anything is fine by me."
    - "not fussed"
    - "It's all the same to us."
    - "up to you"
  theater:
    - "any theater is fine"
    - "I don't care which cinema we end up at."
    - "no preference on the theatre"
    - "whichever movie theater has seats"
  starttime:
    - "any showtime works"
    - "We're free all day so the time doesn't matter."
    - "dont care when it starts"
    - "I'm flexible on time."
  state:
    - "state doesnt matter"
    - "Any state is OK."
    - "I don't mind which state it's in."
    - "not picky about the state"
  zip:
    - "any zip is fine"
    - "Don't worry about the zip code."
    - "zipcode doesnt matter"
    - "It needn't be in a particular postal code."
  distanceconstraints:
    - "anywhere in town works"
    - "We have a car, so the neighborhood doesn't matter."
    - "dont mind what part of the city"
    - "Any side of town is fine."
  video_format:
    - "any format"
    - "I don't care if it's 2D or 3D."
    - "not bothered about the screen format"
    - "Whatever format they're showing is fine."
  theater_chain:
    - "any chain will do"
    - "I'm not loyal to a particular chain."
    - "dont care what company runs the theater"
    - "No preference as far as the chain goes."
  price:
    - "price isnt an issue"
    - "I don't mind what it costs."
    - "any price is ok"
    - "Money's no object."
asks:
  theater:
    - "which cinema would that be"
    - "Where's it playing?"
    - "whats the name of the theater"
    - "And what theatre do we go to?"
    - "Can you tell me the venue?"
  starttime:
    - "what time is the show"
    - "Showtime?"
    - "When does the movie begin?"
    - "what time does it strat"
    - "Could you let me know when the screening is?"
  state:
    - "what state"
    - "Sorry, the theater is in what state?"
    - "can you tell me the state its in"
    - "And the state is?"
    - "Just checking, what state would we be going to?"
  zip:
    - "whats the zip there"
    - "Do you have the theater's zip code?"
    - "zipcode?"
    - "I need the postal code for my GPS, what is it?"
    - "what zip is the cinema in"
  distanceconstraints:
    - "what part of town is that"
    - "Whereabouts in the city is the theater?"
    - "which neighborhood is it in"
    - "What side of town are we talking about?"
    - "what area is the cinema in?"
  video_format:
    - "is that 2d or 3d"
    - "What format is the screening?"
    - "what kind of screen is it on"
    - "Can you tell me the format?"
    - "which version are they showing, regular or 3D?"
  theater_chain:
    - "what chain is the theater"
    - "Who runs that cinema?"
    - "is it part of a chain, which one"
    - "Which company does the theater belong to?"
    - "whats the cinema chain"
  price:
    - "how much"
    - "What's that going to cost me per seat?"
    - "whats the price"
    - "How much are they charging?"
    - "what do tickets go for there"
acts:
  book:
    - "book it"
    - "Please go ahead and reserve the seats."
    - "id like to buy tickets"
    - "Can you make the booking for me?"
    - "lets get those tickets"
    - "I'm ready to purchase."
    - "pls reserve that for us"
    - "Could you set me up with some movie tickets?"
    - "We'll take them, put the order through."
  "yes":
    - "yes"
    - "yep"
    - "That's right."
    - "correct"
    - "yeah thats it"
    - "Exactly."
    - "uh huh"
    - "You got it."
    - "yup, sounds good"
    - "Yes please"
  "no":
    - "no"
    - "nope"
    - "That's not what I said."
    - "wrong"
    - "no thats not it"
    - "Nah"
    - "Sorry, no, you misunderstood."
    - "not quite"
    - "That isn't correct."
  thanks:
    - "thanks"
    - "Perfect, thank you!"
    - "awesome thx"
    - "Great, that's just what I wanted."
    - "ty"
    - "Appreciate the help."
    - "sweet, cant wait"
    - "Thanks so much, you've been great."
    - "thank u"
  bye:
    - "bye"
    - "See ya"
    - "goodbye"
    - "That's all, have a good night."
    - "gotta go"
    - "ok bye now"
    - "Take care!"
    - "im done here, later"
    - "Talk to you next time."
  unsure:
    - "what?"
    - "Sorry, I don't follow."
    - "huh"
    - "what do you mean"
    - "Could you say that another way?"
    - "i didnt get that"
    - "??"
    - "Not sure what you're asking."
    - "come again?"
values:
  "moviename":
    "Captain Marmalade": ["captain marmalade", "Capt. Marmalade", "captain marmelade"]
    "Gravel Sonata": ["gravel sonata", "Gravel Sonatta", "gravle sonata"]
    "My Uncle the Lighthouse": ["my uncle the lighthouse", "My Uncle the Light House", "uncle lighthouse"]
    "Nine Wet Tuesdays": ["9 Wet Tuesdays", "nine wet tuesday", "Wet Tuesdays"]
    "Orbit of Moths": ["orbit of moths", "Orbit of the Moths", "orbit of mothes"]
    "Paper Wolves of Delmar": ["Paper Wolves", "paper wolves of del mar", "paper wolfs of delmar"]
    "Return to Quillmoor": ["Quillmoor", "return to quilmoor", "Return to Quillmore"]
    "Salt and Semaphore": ["Salt & Semaphore", "salt and semaphor", "salt n semaphore"]
    "The Lantern Accountant": ["Lantern Accountant", "the lantern acountant", "the lantern accountant"]
    "The Quiet Glacier Heist": ["Glacier Heist", "quiet glacier heist", "the quiet glacier hiest"]
    "The Understudy Robot": ["understudy robot", "The Under Study Robot", "the understudy robto"]
    "Velvet Avalanche": ["velvet avalanche", "Velvet Avalanch", "velvet avalance"]
  "theater":
    "Brightreel Harbor 8": ["Harbor 8", "brightreel harbor", "Brightreel Harbour 8"]
    "Brightreel Lamplight 6": ["Lamplight 6", "brightreel lamplight", "lamplight"]
    "Brightreel Rosewalk 12": ["Rosewalk 12", "brightreel rosewalk", "Rosewalk"]
    "Moonquill Northgate": ["Northgate", "moonquill north gate", "moonquil northgate"]
    "Moonquill Pecan Yard": ["Pecan Yard", "moonquill pecan", "moonquill pecan yd"]
    "Moonquill Wharf": ["moonquill wharf", "Moonquill Warf", "moonquil wharf"]
    "The Copper Armadillo": ["Copper Armadillo", "copper armadilo", "the copper armadillo"]
    "The Copper Finch": ["Copper Finch", "the copper finch", "coper finch"]
    "The Copper Heron": ["Copper Heron", "the copper heron", "copper herron"]
  "starttime":
    "1:00 pm": ["1pm", "1 o'clock", "1:00", "one in the afternoon", "13:00"]
    "3:30 pm": ["3:30", "3:30PM", "three thirty", "half past three", "330pm"]
    "6:10 pm": ["6:10", "6:10pm", "6.10 pm", "ten past six", "6:10 p.m."]
    "7:30 pm": ["7:30pm", "7:30", "seven thirty", "730 pm", "19:30"]
    "8:45 pm": ["8:45", "8:45pm", "quarter to nine", "eight forty-five", "8.45pm"]
    "10:00 pm": ["10pm", "10 PM", "ten o'clock", "10:00", "10 at night"]
  "date":
    "Friday": ["fri", "this Friday", "friday", "firday"]
    "Saturday": ["sat", "this saturday", "this coming Saturday", "saterday"]
    "today": ["Today", "later today", "2day", "todya"]
    "tomorrow": ["tmrw", "tomorow", "tommorow", "Tomorrow"]
  "numberofpeople":
    "1": ["one", "One"]
    "2": ["two", "Two"]
    "3": ["three", "Three"]
    "4": ["four", "Four"]
    "5": ["five", "Five"]
    "6": ["six", "Six"]
    "7": ["seven", "Seven"]
    "8": ["eight", "Eight"]
  "state":
    "Massachusetts": ["MA", "Mass", "massachusets"]
    "Oregon": ["OR", "oregon", "Oregan"]
    "Texas": ["TX", "texas", "tx"]
    "Washington": ["WA", "washington state", "Washingtion"]
  "city":
    "Austin": ["austin", "ATX", "Austn"]
    "Boston": ["boston", "Bostn", "bostom"]
    "Portland": ["portland", "PDX", "Portalnd"]
    "Seattle": ["seattle", "Seatle", "seattel"]
  "distanceconstraints":
    "by the water": ["near the water", "on the waterfront", "down by the water"]
    "downtown": ["down town", "in the city center", "right downtown", "dowtown"]
    "on the north side": ["on the northside", "in the north part of town", "up on the north end"]
  "video_format":
    "2D": ["2d", "2-D", "regular 2D"]
    "3D": ["3d", "3-D", "3 d"]
    "large format": ["large-format", "Large Format", "large screen format", "large fromat"]
  "theater_chain":
    "Brightreel": ["brightreel", "Bright Reel", "brightreal"]
    "Copper Screens": ["copper screens", "Copper Screen", "coper screens"]
    "Moonquill": ["moonquill", "Moon Quill", "moonquil"]
  "price":
    "$9": ["9 dollars", "nine bucks", "$9.00", "9$"]
    "$12": ["12 bucks", "twelve dollars", "$12.00", "12 dollars"]
    "$15": ["15 dollars", "fifteen bucks", "15$", "15 USD"]
    "$18": ["18 bucks", "eighteen dollars", "$18.00", "$ 18"]
