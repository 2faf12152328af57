format: 2
roles:
  district: {ask: "Which district do you want to work in?"}
  size: {type: number, ask: "How many square feet do you need?"}
  rent: {type: money, optional: true, ask: "What monthly rent are you thinking of?"}
  sink: {optional: true, ask: "Do you need a sink?"}
  skylight: {optional: true, ask: "Do you want a skylight?"}
  parking: {optional: true, ask: "Do you need parking?"}
tasks:
  studio: {table: table.csv, tell: [address], complete: "The studio is on hold for you."}
faq:
  - {ask: ["Can I get in at any hour?", "What are the access hours?"], answer: "Tenants can come and go around the clock."}
  - {ask: ["Can I live in the studio?", "May I sleep there?"], answer: "The studios are for work only, and nobody may sleep in them."}
  - {ask: ["Are utilities included?", "Do I pay for electricity and heating?"], answer: "Power, heat and water are included in the rent."}
  - {ask: ["How long is the lease?", "How much notice do I have to give?"], answer: "Leases run for six months, then month to month with 30 days of notice."}
  - {ask: ["Can I share with another artist?", "Is subletting allowed?"], answer: "You may share with one other artist, but not sublet."}
  - {ask: ["Is there a security deposit?", "What do I pay up front?"], answer: "The deposit is one month of rent."}
