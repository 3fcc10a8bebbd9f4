# Model-written and model-labelled, on other subjects than paraphrases.yaml and in the same form.
# No weight or bar is fitted on these. The rules for bare numbers and for "not" were widened after one run.
- question: "What is the paracetamol dose for adults?"
  answer: "Adults take 1 g every six hours."
  same: ["how much paracetamol can an adult take", "adult paracetamol dosage?", "What dose of paracetamol do grown-ups get?", "paracetamol dose adults"]
  other: ["What is the paracetamol dose for children?", "What is the ibuprofen dose for adults?", "What is the paracetamol dose in pregnancy?", "What are the side effects of paracetamol in adults?"]
  heading: Pain relief
  outdated: "The dose of paracetamol for adults is 500 mg every four hours."
  agreeing: "For adults, the paracetamol dose is 1 g every 6 hours."
  nearby: ["Children get 15 mg of paracetamol for each kilogram.", "Adults take 400 mg of ibuprofen with food."]
- question: "How much is graduate tuition?"
  answer: "Graduate tuition is $18,400 a year."
  same: ["what do grad students pay in tuition", "graduate tuition fee?", "How much does graduate school cost here?", "what's the tuition for graduates"]
  other: ["How much is undergraduate tuition?", "How much is graduate housing?", "When is graduate tuition due?", "How much is graduate tuition for international students?"]
  heading: Fees
  outdated: "Graduate tuition is $17,100 a year."
  agreeing: "Graduate students pay $18,400 in tuition each year."
  nearby: ["Undergraduate tuition is $11,900 a year.", "A room in graduate housing costs $820 a month."]
- question: "Can I take a bicycle on the ferry?"
  answer: "Yes, bicycles travel free on the lower deck."
  same: ["are bikes allowed on the ferry", "can i bring my bike on board the ferry?", "Does the ferry carry bicycles?", "bicycle on ferry ok?"]
  other: ["Can I take a car on the ferry?", "Can I take a bicycle on the train?", "Can I take a motorcycle on the ferry?", "Can I hire a bicycle at the ferry?"]
  heading: Vehicles
  outdated: "Bicycles are not allowed on the ferry."
  agreeing: "Bicycles may be taken on the ferry at no charge."
  nearby: ["Cars must be booked onto the ferry a day ahead.", "The connecting train takes folding bicycles only."]
- question: "What time is check-out?"
  answer: "Check-out is at 11:30."
  same: ["when do we have to check out", "checkout time?", "By when must I leave the room?", "what time do i need to check out by"]
  other: ["What time is check-in?", "What time is breakfast?", "How much is late check-out?", "Where do I check out?"]
  heading: Your stay
  outdated: "Check-out is at 10:00."
  agreeing: "Guests check out by 11:30."
  nearby: ["Check-in opens at 15:00.", "A late check-out costs 20 euros."]
- question: "When is the recycling collected?"
  answer: "Recycling is collected on Wednesdays."
  same: ["what day is recycling pickup", "recycling day?", "Which day do they come for the recycling?", "when do i put the recycling out"]
  other: ["When is the garden waste collected?", "What goes in the recycling?", "Why was the recycling not collected?", "When is the recycling centre open?"]
  heading: Bins
  outdated: "Recycling is collected every Monday."
  agreeing: "The lorry collects recycling each Wednesday."
  nearby: ["Garden waste is collected on the first Friday of the month.", "Paper, cans and bottles go in the recycling."]
- question: "Who coaches the under-12 team?"
  answer: "Priya Nair coaches them."
  same: ["who is the under-12 coach", "under-12s coach?", "Who trains the under-12 side?", "who's coaching the under 12 team"]
  other: ["Who coaches the under-14 team?", "Who captains the under-12 team?", "When does the under-12 team train?", "Who coaches the women's team?"]
  heading: Teams
  outdated: "The under-12 team is coached by Tom Becker."
  agreeing: "The under-12 team is coached by Priya Nair."
  nearby: ["Luis Ortega coaches the under-14 team.", "The under-12 team trains on Saturdays at 9:00."]
- question: "How long can cooked rice be kept?"
  answer: "One day in the fridge, then throw it out."
  same: ["how long does cooked rice last", "shelf life of cooked rice?", "For how long may we store rice after cooking?", "how long is leftover rice good for"]
  other: ["How long can raw rice be kept?", "How long can cooked chicken be kept?", "How long should rice be cooked?", "Where should cooked rice be kept?"]
  heading: Food storage
  outdated: "Cooked rice can be kept for three days."
  agreeing: "Keep cooked rice in the fridge for one day at most."
  nearby: ["Raw rice keeps for two years in a dry bin.", "Cooked chicken can be kept for four days."]
- question: "What is the checked baggage allowance?"
  answer: "One bag of 23 kg."
  same: ["how heavy can my checked bag be", "checked luggage limit?", "How much baggage can I check in?", "what's the allowance for checked bags"]
  other: ["What is the cabin baggage allowance?", "What is the excess baggage fee?", "What is the checked baggage allowance for infants?", "Where do I collect checked baggage?"]
  heading: Baggage
  outdated: "The checked baggage allowance is 20 kg."
  agreeing: "Each passenger may check one bag of up to 23 kg."
  nearby: ["The cabin baggage allowance is 7 kg.", "Excess baggage costs 12 euros a kilogram."]
- question: "How do I renew my parking permit?"
  answer: "Renew it online at the residents' portal, with your plate number."
  same: ["parking permit renewal?", "my parking permit is expiring, how do i extend it", "What's the way to renew a permit for parking?", "how to renew parking permit"]
  other: ["How do I cancel my parking permit?", "How do I renew my fishing permit?", "How do I replace a lost parking permit?", "How much is a parking permit?"]
  heading: Permits
  agreeing: "Parking permits are renewed online, at the residents' portal."
  nearby: ["To cancel a parking permit, return it to the town hall.", "A parking permit costs 90 pounds a year."]
- question: "Are pets allowed in the flats?"
  answer: "Yes, pets are allowed since the last owners' meeting."
  same: ["can i keep a pet in my flat", "Do the apartments allow pets?", "pets ok in the flats?", "May tenants have pets?"]
  other: ["Are pets allowed in the pool area?", "Is smoking allowed in the flats?", "Are barbecues allowed in the flats?", "Is there a deposit for pets?"]
  heading: House rules
  outdated: "Pets are not allowed in the flats."
  agreeing: "Tenants may keep pets in their flats."
  nearby: ["No animal may enter the pool area.", "Smoking is forbidden in the flats."]
- question: "When is the choir rehearsal?"
  answer: "It is on Thursdays at 19:30."
  same: ["what time does the choir rehearse", "choir practice when?", "Which evening is choir practice?", "when's choir rehearsal this term"]
  other: ["When is the orchestra rehearsal?", "Where is the choir rehearsal?", "When is the choir concert?", "What do we sing at the choir rehearsal?"]
  heading: Music
  outdated: "The choir rehearses on Tuesdays at 19:30."
  agreeing: "The choir rehearses every Thursday at 7:30 pm."
  nearby: ["The orchestra rehearses on Mondays at 18:00.", "The choir's concert is on 12 June."]
- question: "What tyre pressure does the front wheel need?"
  answer: "2.4 bar, measured cold."
  same: ["front tyre pressure?", "how much air goes in the front tyre", "What should the front tire be inflated to?", "correct pressure for the front wheel"]
  other: ["What tyre pressure does the rear wheel need?", "What tyre size does the front wheel need?", "How do I remove the front wheel?", "How often should I check the tyre pressure?"]
  heading: Tyres
  outdated: "Inflate the front tyre to 2.1 bar."
  agreeing: "The front tyre needs a pressure of 2.4 bar."
  nearby: ["Inflate the rear tyre to 2.9 bar.", "Check the pressure every two weeks."]
- question: "How much is the deposit for the community hall?"
  answer: "The deposit is 150 pounds."
  same: ["community hall deposit?", "what deposit do i pay to hire the hall", "How big a deposit does the community hall ask for?", "deposit amount for the community hall"]
  other: ["How much is the rent for the community hall?", "When is the deposit for the community hall returned?", "How much is the deposit for an allotment?", "How many people fit in the community hall?"]
  heading: Hiring the hall
  outdated: "The deposit for the community hall is 100 pounds."
  agreeing: "Hirers of the community hall pay a deposit of £150."
  nearby: ["The rent is 25 pounds an hour.", "The hall holds 120 people."]
- question: "When is invoice run 2 closed?"
  answer: "Run 2 now closes on 19 March."
  same: ["invoice run 2 closing date?", "what's the cutoff for invoice run 2", "When does the second invoice run close?", "deadline for invoice run 2"]
  other: ["When is invoice run 3 closed?", "What is in invoice run 2?", "Who approves invoice run 2?", "What happens if I miss invoice run 2?"]
  heading: Invoice runs
  outdated: "Invoice run 2 closes on 12 March."
  agreeing: "Invoice run 2 closes on March 19."
  nearby: ["Invoice run 2 covers the overseas suppliers.", "Invoice run 3 closes on 9 April."]
- question: "Do volunteers need a background check?"
  answer: "Yes, every volunteer needs one before the first shift."
  same: ["is a background check required to volunteer", "background check for volunteers?", "Must I be vetted before I volunteer?", "do i need a criminal record check as a volunteer"]
  other: ["Do visitors need a background check?", "Do volunteers need a uniform?", "Who pays for the background check?", "How long does a background check take?"]
  heading: Volunteering
  outdated: "Volunteers do not need a background check."
  agreeing: "All volunteers must pass a background check first."
  nearby: ["Visitors only sign in at the desk.", "A background check takes about ten days."]
- question: "What temperature should the vaccine fridge be?"
  answer: "Between 2 and 8 degrees."
  same: ["vaccine fridge temp?", "how cold do we keep the vaccine fridge", "What's the right temperature for the vaccine refrigerator?", "at what temperature are vaccines refrigerated"]
  other: ["What temperature should the vaccine freezer be?", "What temperature should the staff fridge be?", "Who checks the vaccine fridge?", "What do I do if the vaccine fridge fails?"]
  heading: Cold chain
  outdated: "Keep the vaccine fridge between 3 and 6 degrees."
  agreeing: "The vaccine fridge must stay between 2 and 8 degrees."
  nearby: ["The vaccine freezer is kept at minus 20 degrees.", "The duty nurse checks the vaccine fridge twice a day."]
- question: "How do I freeze my gym membership?"
  answer: "Email the front desk a week ahead."
  same: ["can i pause my gym membership", "how to put my membership on hold", "freezing gym membership?", "I want to suspend my gym membership for a while, how?"]
  other: ["How do I cancel my gym membership?", "How do I unfreeze my gym membership?", "How do I transfer my gym membership?", "How much is a gym membership?"]
  heading: Membership
  agreeing: "To freeze a membership, email the front desk one week ahead."
  nearby: ["To cancel a membership, give a month's notice in writing.", "A gym membership is 35 euros a month."]
- question: "Where is the fire assembly point?"
  answer: "It is in Mill Square."
  same: ["where do we gather if there's a fire", "fire assembly point location?", "Where do we go when the fire alarm rings?", "where's the muster point for fires"]
  other: ["Where is the fire exit?", "Where is the fire alarm panel?", "Who is the fire warden?", "Where is the assembly line?"]
  heading: Fire safety
  outdated: "The fire assembly point is in Station Road."
  agreeing: "In a fire, assemble in Mill Square."
  nearby: ["The fire exit is behind the loading bay.", "The fire warden is Anna Kowal."]
- question: "How many guests can a member bring?"
  answer: "Three guests on each visit."
  same: ["guest limit per member?", "how many friends can i bring along as a member", "What's the maximum number of guests for a member?", "number of guests allowed"]
  other: ["How many guests can a junior member bring?", "How much does a guest pay?", "How many lockers can a member have?", "Can guests use the sauna?"]
  heading: Guests
  outdated: "A member can bring two guests."
  agreeing: "Members may bring up to 3 guests."
  nearby: ["Junior members cannot bring guests.", "Each guest pays 8 euros."]
- question: "What is the warranty on the battery?"
  answer: "The battery has five years of warranty."
  same: ["how long is the battery covered", "battery warranty?", "How many years of guarantee does the battery have?", "whats the battery's warranty period"]
  other: ["What is the warranty on the motor?", "What is the range of the battery?", "What voids the warranty on the battery?", "What is the warranty on a refurbished battery?"]
  heading: Warranty
  outdated: "The battery has a warranty of two years."
  agreeing: "The warranty on the battery lasts 5 years."
  nearby: ["The motor has a warranty of three years.", "Opening the battery's case voids its warranty."]
- question: "When does the night shift start?"
  answer: "At 22:30."
  same: ["night shift start time?", "what time do nights begin", "When do I clock in for the night shift?", "what time does night shift start"]
  other: ["When does the night shift end?", "When does the day shift start?", "Who leads the night shift?", "When does the night bus start?"]
  heading: Shifts
  outdated: "The night shift starts at 22:00."
  agreeing: "The night shift starts at 22:30."
  nearby: ["The night shift ends at 06:00.", "The day shift starts at 06:00."]
- question: "Is the museum free for students?"
  answer: "Yes, with a student card."
  same: ["do students get into the museum for free", "free museum entry for students?", "Do students have to pay at the museum?", "as a student is admission free"]
  other: ["Is the museum free for seniors?", "Is the museum free for teachers?", "Is the audio guide free for students?", "Is the museum open to students on Mondays?"]
  heading: Admission
  outdated: "The museum is not free for students."
  agreeing: "Students enter the museum free with their card."
  nearby: ["Seniors pay 6 euros.", "The audio guide costs everyone 3 euros."]
- question: "How often should the tomatoes be watered?"
  answer: "Every two days, in the morning."
  same: ["tomato watering schedule?", "how frequently do i water the tomatoes", "How often do tomato plants need water?", "when should we water the tomatoes"]
  other: ["How often should the tomatoes be fertilised?", "How often should the potatoes be watered?", "How often should the tomato seedlings be watered?", "When should the tomatoes be picked?"]
  heading: Greenhouse
  outdated: "Water the tomatoes every four days."
  agreeing: "Tomatoes are watered every 2 days."
  nearby: ["Fertilise the tomatoes once a fortnight.", "Potatoes are watered weekly."]
- question: "What is the fee for an international transfer?"
  answer: "It costs 9 euros."
  same: ["how much does it cost to send money abroad", "international transfer charge?", "What do you charge for overseas transfers?", "cost of an international transfer"]
  other: ["What is the fee for a domestic transfer?", "What is the limit for an international transfer?", "How long does an international transfer take?", "What is the fee for an international withdrawal?"]
  heading: Charges
  outdated: "An international transfer costs 15 euros."
  agreeing: "The fee for an international transfer is €9."
  nearby: ["Domestic transfers are free.", "An international transfer takes three working days."]
- question: "Who signs off purchase orders?"
  answer: "Marta Silva signs them off."
  same: ["who approves purchase orders", "purchase order approver?", "Whose signature do I need on a purchase order?", "who do i ask to sign my purchase order"]
  other: ["Who signs off timesheets?", "Who raises purchase orders?", "Who signs off purchase orders over 10,000 euros?", "Where are purchase orders filed?"]
  heading: Approvals
  outdated: "Purchase orders are signed off by Ken Adachi."
  agreeing: "Purchase orders are signed off by Marta Silva."
  nearby: ["Line managers sign off timesheets.", "Orders over 10,000 euros go to the board."]
- question: "What should I bring to the hiking trip?"
  answer: "Boots, a rain jacket and two litres of water."
  same: ["packing list for the hike?", "what do i need to pack for the hiking trip", "What gear is needed for the hike?", "what to take on the hiking trip"]
  other: ["What should I bring to the ski trip?", "What should I not bring to the hiking trip?", "Who can I bring to the hiking trip?", "What does the hiking trip cost?"]
  heading: Trips
  agreeing: "For the hiking trip, bring boots, a rain jacket and 2 litres of water."
  nearby: ["For the ski trip, bring goggles and gloves.", "The hiking trip costs 40 euros."]
- question: "What is the minimum age for the climbing wall?"
  answer: "Climbers must be at least 8."
  same: ["how old do you have to be to climb", "climbing wall age limit?", "From what age can kids use the climbing wall?", "youngest age allowed on the climbing wall"]
  other: ["What is the minimum age for the sauna?", "What is the maximum weight for the climbing wall?", "What is the minimum height for the climbing wall?", "How high is the climbing wall?"]
  heading: Age limits
  outdated: "The minimum age for the climbing wall is 10."
  agreeing: "The climbing wall is for ages 8 and up."
  nearby: ["The minimum age for the sauna is 16.", "The climbing wall is 14 metres high."]
- question: "How do I descale the coffee machine?"
  answer: "Fill the tank with citric acid solution and hold the steam button."
  same: ["coffee machine descaling steps?", "how to get limescale out of the coffee maker", "The coffee machine needs descaling, what do I do?", "how can i descale the espresso machine"]
  other: ["How do I descale the kettle?", "How do I refill the coffee machine?", "How often do I descale the coffee machine?", "How do I switch off the coffee machine?"]
  heading: Kitchen
  agreeing: "To descale the coffee machine, fill its tank with citric acid solution and hold the steam button."
  nearby: ["Descale the kettle by boiling vinegar in it.", "The coffee machine is descaled once a month."]
- question: "When is the abstract deadline?"
  answer: "It was extended to 15 May."
  same: ["when are abstracts due", "last day to submit an abstract?", "By when do I have to send in my abstract?", "abstract due date"]
  other: ["When is the full paper deadline?", "What is the abstract word limit?", "What if I miss the abstract deadline?", "When are abstract decisions sent?"]
  heading: Call for papers
  outdated: "Abstracts are due on 1 May."
  agreeing: "The deadline for abstracts is 15 May."
  nearby: ["Full papers are due on 30 July.", "An abstract has at most 300 words."]
- question: "Does the insurance cover flood damage?"
  answer: "Yes, floods are covered."
  same: ["am i insured against flooding", "is flood damage covered", "Will the policy pay out after a flood?", "flood cover included?"]
  other: ["Does the insurance cover fire damage?", "Does the insurance cover storm damage?", "How do I claim for flood damage?", "Does the car insurance cover flood damage?"]
  heading: Cover
  outdated: "The insurance does not cover flood damage."
  agreeing: "Flood damage is covered by the insurance."
  nearby: ["Fire damage is covered up to the rebuilding cost.", "To claim for a flood, phone the claims line."]
- language: multi
  question: "Wie hoch ist der Beitrag für Erwachsene?"
  answer: "Erwachsene zahlen 95 Euro im Jahr."
  same: ["Was zahlen Erwachsene an Beitrag?", "Beitrag Erwachsene?", "Wie viel kostet die Mitgliedschaft für Erwachsene?"]
  other: ["Wie hoch ist der Beitrag für Kinder?", "Wann ist der Beitrag für Erwachsene fällig?", "Wie hoch ist die Aufnahmegebühr für Erwachsene?"]
  heading: Beiträge
  outdated: "Der Beitrag für Erwachsene beträgt 80 Euro im Jahr."
  agreeing: "Der Beitrag für Erwachsene beträgt 95 Euro im Jahr."
  nearby: ["Der Beitrag für Kinder beträgt 30 Euro.", "Alle Beiträge sind im Januar fällig."]
- language: multi
  question: "¿A qué hora abre la piscina?"
  answer: "Abre a las 7:30."
  same: ["¿Cuándo abre la piscina?", "hora de apertura de la piscina", "¿Desde qué hora se puede ir a la piscina?"]
  other: ["¿A qué hora cierra la piscina?", "¿A qué hora abre la cafetería?", "¿Dónde está la piscina?"]
  heading: Horarios
  outdated: "La piscina abre a las 9:00."
  agreeing: "La piscina abre a las 7:30."
  nearby: ["La piscina cierra a las 21:00.", "La cafetería abre a las 10:00."]
- language: multi
  question: "ค่าจอดรถยนต์เท่าไหร่"
  answer: "ชั่วโมงละ 40 บาท"
  same: ["จอดรถยนต์ราคาเท่าไหร่", "ที่จอดรถยนต์คิดเงินกี่บาท", "ต้องจ่ายค่าจอดรถยนต์เท่าไร"]
  other: ["ค่าจอดรถจักรยานยนต์เท่าไหร่", "จอดรถยนต์ได้ที่ไหน", "ค่าล้างรถยนต์เท่าไหร่"]
  heading: ที่จอดรถ
  outdated: "ค่าจอดรถยนต์ชั่วโมงละ 30 บาท"
  agreeing: "ค่าจอดรถยนต์ชั่วโมงละ 40 บาท"
  nearby: ["ค่าจอดรถจักรยานยนต์ชั่วโมงละ 10 บาท", "รถยนต์จอดได้ที่ชั้นใต้ดิน"]
- language: multi
  question: "Quand faut-il payer le loyer ?"
  answer: "Le loyer se paie le 10 du mois."
  same: ["Quelle est la date limite pour le loyer ?", "le loyer est dû quand", "Quel jour dois-je régler mon loyer ?"]
  other: ["Comment faut-il payer le loyer ?", "Quand faut-il payer la caution ?", "Que se passe-t-il si je paie le loyer en retard ?"]
  heading: Paiements
  outdated: "Le loyer doit être payé le 5 du mois."
  agreeing: "Le loyer doit être payé le 10 de chaque mois."
  nearby: ["Le loyer se règle par virement.", "La caution est versée à la signature."]
