# The words of column names, by which `init` knows what is on offer. A plural counts as its singular.

# Those who serve, and what is taken for a while. Beside one of these, a plain `name` may be a customer's.
providers: >
  doctor dr dentist physician practitioner provider therapist physio nurse vet optician clinician specialist consultant
  stylist barber hairdresser coach trainer instructor teacher tutor guide mechanic advisor adviser lawyer groomer beautician
  technician photographer cleaner
  service treatment table room court desk pitch lane
# Other things that have a name, an address or a phone of their own.
things: >
  restaurant cafe bar pub hotel hostel property listing apartment flat house cottage chalet lodge villa caravan tent unit
  equipment tool venue theater theatre cinema screen hall
  studio gym club salon clinic surgery practice hospital pharmacy branch store shop office site campus school centre center
  museum attraction park place business chain brand maker manufacturer publisher airline carrier operator airport station
  location stop terminal platform gate line route flight train bus ferry trip tour cruise ride car vehicle bike boat
  event show showing movie film concert game match play performance exhibition festival activity class course lesson
  workshop session programme program product item dish meal menu drink wine beer coffee pizza book song track album
  artist band author director team plan package model slot city town street
# A table with one of these lists things, although it has dates.
listing: >
  venue theater theatre cinema genre category subcategory cuisine food star rating ticket capacity organiser organizer
  level origin destination airline brand
details: >
  title type kind style variety series edition version format language subtitle topic subject theme sport speciality
  specialty specialism specialization specialisation department description introduction summary feature amenity facility highlight signature
  area region district neighbourhood neighborhood borough county state province country zone village resort
  direction distance from to via departure depart departing dep arrival arrive arriving arr leave leaving return outbound
  inbound pickup dropoff transfer change date day weekday weekend week month year season time hour minute min when where
  start starting begin end finish open opening close closing closed until duration length period frequency night nightly
  hourly daily weekly monthly morning afternoon evening check checkin checkout monday tuesday wednesday thursday friday
  saturday sunday mon tue wed thu fri sat sun price pricing fee fare rate rent rental deposit discount currency range
  entrance entry admission free average max maximum minimum total review score size colour color material flavour flavor
  topping crust roast milk whip grape vintage ingredient allergen calorie spice spicy portion volume vegetarian vegan halal
  kosher gluten organic alcohol breakfast lunch dinner music live terrace garden outdoor indoor seating seat delivery
  takeaway takeout parking garage wifi internet pool spa sauna balcony view lift elevator laundry kitchen air conditioning
  smoking pet dog friendly family wheelchair accessible accessibility furnished bed bedroom bath bathroom floor sqft sqm
  make fuel transmission gearbox engine mileage door body power battery storage memory cabin direct nonstop refundable
  sleeper express shared unisex online video audio difficulty space stock available availability status bookable
  appointment visit booking reservation allowed welcome included required good kid number no count
  single double twin suite standard premium approximate wait directed cast sale special dress wing building
  variant option value cover sitting source
  commencing pcm pw pp ppl hire term grade course acre plot mpg
  nom nome nombre ville ciudad citta stadt ort prix precio prezzo preis
# As a column of figures or of yes and no these count people. As a column of words they name them.
counts: guest passenger traveler traveller rider adult child children person people party group pax sleep player
# On their own these may be a person's.
identity: name phone telephone tel email e mail address addr postcode post postal zip zipcode website web url link
# These may go with those.
identity_parts: number no code street line
keys: id uuid guid key sku ref
joining: of per by at in out on for and has have is take serve offer a the
# A table with one of these is about people.
personal: dob birth birthday birthdate born age gender sex diagnosis allergy medication insurance ssn nhs passport surname
customers: patient customer client guest member student pupil tenant passenger attendee who booked reserved taken hired rented
# Beside one of these, a plain `phone` is theirs. Nothing in a group of columns with such a name is public.
insiders: owner landlord landlady seller vendor supplier parent guardian manager keyholder staff internal private confidential
remarks: note comment remark memo info detail

# Availability: the names of columns that say so, and their values.
free_if_yes: avail available availability free open vacant bookable stock active
free_if_no: booked taken reserved occupied unavailable full sold cancelled canceled closed blocked out none
free_values: free, available, open, vacant, bookable, active, in stock, on sale, for sale, for rent, to let, unbooked, not booked
