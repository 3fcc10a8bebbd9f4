# Model-written and model-labelled. paraphrases.py fits on these, and reports on paraphrases_unseen.yaml.
# Each is a taught question and its answer, with questions that ask the `same` and near misses (`other`).
# A document's section has the `heading`, the `outdated` sentence that the answer corrects, and `nearby` ones
# that answer some near misses. `agreeing` says what the answer says. `language` is for what isn't English.
# `details` are other questions that a part of the answer settles.
- question: "Where can I park my car?"
  answer: "Students park in Lot C, behind the library. It is free after 16:00."
  same: ["where do i park", "Is there parking on campus?", "Where should I leave my car?", "any parking for students?", "Where am I supposed to park my car?"]
  other: ["Where can I charge my laptop?", "Where can I lock my bike?", "Where can I rent a car?", "Who do I pay a speeding fine to?", "Where can visitors park a bus?"]
  details: ["Is Lot C free after 16:00?", "Do I need to go behind the library to park?"]
  heading: Getting here
  outdated: "Students park their cars in Lot A."
  agreeing: "Cars are parked in Lot C, behind the library."
  nearby: ["Bikes can be locked at the racks by the gate.", "Visiting buses park on Green Lane."]
- question: "When is the midterm exam?"
  answer: "It has moved to 22 October at 10:00."
  same: ["what day is the midterm", "Midterm date?", "when do we take the midterm?", "What's the date of the mid-term test?", "When is the midterm exam happening?"]
  other: ["Where is the midterm exam?", "When is the final exam?", "How long is the midterm exam?", "What is on the midterm?", "When is the midterm exam review session?"]
  heading: Exams
  outdated: "The midterm exam is on 15 October at 10:00."
  agreeing: "The midterm takes place on October 22 at 10:00."
  nearby: ["The midterm is held in Hall D and lasts 90 minutes.", "The final exam is on 9 December."]
- question: "What is the wifi password?"
  answer: "The network is Campus-Guest and the password is on the back of your badge."
  same: ["wifi password pls", "How do I get on the wifi?", "what's the password for the wireless network", "Does anyone know the Wi-Fi key?", "What is the current wifi password?"]
  other: ["What is the printer password?", "How do I reset my email password?", "Why is the wifi so slow?", "What is the door code?", "What is the wifi password in the Berlin office?"]
  heading: Passwords
  agreeing: "The wifi password is printed on the back of your badge."
  nearby: ["The printer password is 4471.", "In the Berlin office the wifi password is at reception."]
- question: "How do I get reimbursed for travel?"
  answer: "File the receipts in Expensify within 30 days. Finance pays on the next payroll."
  same: ["how can I claim travel expenses", "What's the process for travel reimbursement?", "I paid for a work trip, how do I get my money back?", "how do i expense a business trip", "How do I get reimbursed for travel costs?"]
  other: ["How do I book travel?", "How do I get reimbursed for a gym membership?", "Do I need travel insurance?", "How do I get a visa?", "How do I get reimbursed for travel insurance?"]
  details: ["Where do I file receipts?", "Do we use Expensify?"]
  heading: Travel
  outdated: "To be reimbursed for travel, file receipts in Concur within 60 days."
  agreeing: "Travel receipts are filed in Expensify within 30 days."
  nearby: ["Book travel through the agency's portal.", "A gym membership is reimbursed through the wellness form."]
- question: "Who grades homework 3?"
  answer: "The teaching assistants grade it, within a week."
  same: ["who marks hw3", "Who is grading homework 3?", "who's the grader for the third homework", "Homework 3 is graded by whom?", "Who will grade homework 3?"]
  other: ["Who grades homework 4?", "When is homework 3 due?", "How much is homework 3 worth?", "Who grades the final exam?"]
  heading: Homework
  agreeing: "Homework 3 is graded by the teaching assistants."
  nearby: ["Homework 3 is due on 24 October and is worth 8%.", "The lecturer grades the final exam."]
- question: "Can I bring a calculator to the exam?"
  answer: "Yes, a non-programmable one is allowed this year."
  same: ["are calculators allowed in the exam", "May we use a calculator during the test?", "is it ok to have a calculator at the exam?", "calculator in exam allowed?", "Can I take a calculator to the exam?"]
  other: ["Can I bring notes to the exam?", "Can I bring food to the exam?", "Which calculator should I buy for work?", "Can I retake the exam?"]
  heading: In the exam room
  outdated: "Calculators are not allowed in the exam."
  agreeing: "You may bring a non-programmable calculator to the exam."
  nearby: ["You may bring one page of notes to the exam.", "Food is forbidden in the exam."]
- question: "How many vacation days do I get?"
  answer: "Everyone has 25 days a year, plus public holidays."
  same: ["how much annual leave do we have", "What's our PTO allowance?", "number of holiday days per year?", "How much vacation do employees get?", "How many vacation days do I have?"]
  other: ["How many sick days do I get?", "How do I request vacation?", "Who approves my vacation?", "How many days can I work from home?", "How many vacation days do contractors get?"]
  details: ["Do we get public holidays?"]
  heading: Time off
  outdated: "Employees get 22 vacation days a year."
  agreeing: "Employees get 25 days of vacation a year."
  nearby: ["You get 10 sick days.", "Contractors get no vacation days."]
- question: "How do I deploy to production?"
  answer: "Merge to main, then run the Release workflow and approve it in the deploys channel."
  same: ["how do we ship to prod", "What are the steps for a production deployment?", "how to release to production", "How can I push my change to production?", "How do I actually deploy to production?"]
  other: ["How do I deploy to staging?", "How do I roll back production?", "Who is on call for production?", "How do I read the production logs?", "How do I deploy a database migration to production?"]
  details: ["Where do I approve the Release workflow?"]
  heading: Deploying
  agreeing: "To deploy to production, merge to main and run the Release workflow."
  nearby: ["To deploy to staging, push to the staging branch.", "Roll back production with the Revert workflow."]
- question: "Are the lectures recorded?"
  answer: "Yes, the videos are on the course site by the evening."
  same: ["will there be recordings of the lectures", "Do you record the classes?", "can I watch the lectures later?", "Is there a video of each lecture?", "Are the lectures being recorded?"]
  other: ["Are the labs recorded?", "Are the lectures mandatory?", "Where are the lectures held?", "Who gives the lectures?"]
  heading: Lectures
  outdated: "Lectures are not recorded."
  agreeing: "Every lecture is recorded."
  nearby: ["Labs are never recorded.", "Lectures are held in Hall B."]
- question: "What textbook do we use?"
  answer: "Think Python, third edition. It is free online."
  same: ["which book is required for the course", "What's the course textbook?", "what book should I get for this class", "required textbook?", "What textbook do we need?"]
  other: ["What editor do we use?", "Which chapters are on the quiz?", "What grading scale do we use?", "Who wrote the lecture slides?"]
  heading: Materials
  outdated: "The textbook is Fluent Python."
  agreeing: "Our textbook is Think Python, 3rd edition."
  nearby: ["We use the Thonny editor.", "The quiz covers chapters 1 to 4."]
- question: "How do I reset my password?"
  answer: "Go to id.example.org, choose Forgot password and follow the email."
  same: ["I forgot my password, what do I do?", "how can i change a forgotten password", "password reset?", "Can't remember my password, how to get a new one", "How can I reset my password?"]
  other: ["How do I reset my laptop?", "How do I change my username?", "How long must a password be?", "How do I set up two-factor authentication?", "How do I reset my voicemail password?"]
  heading: Accounts
  outdated: "To reset your password, phone the help desk."
  nearby: ["To reset your voicemail password, dial 700.", "A password must have 14 characters."]
- question: "When does the library open?"
  answer: "At 08:00 on weekdays and 10:00 at weekends."
  same: ["what time does the library open", "Library opening time?", "how early can I get into the library", "From when is the library open in the morning?", "When does the library usually open?"]
  other: ["When does the library close?", "When does the gym open?", "Where is the library?", "How many books can I borrow from the library?", "When does the library cafe open?"]
  heading: Opening hours
  outdated: "The library opens at 09:00 on weekdays."
  agreeing: "On weekdays the library opens at 8 am."
  nearby: ["The library closes at 22:00.", "The library cafe opens at 10:30."]
- question: "Is attendance mandatory?"
  answer: "No, but labs count for a small bonus."
  same: ["do I have to attend", "Is attendance required?", "are we required to come to class?", "is it compulsory to show up", "Is attendance really mandatory?"]
  other: ["Is the textbook mandatory?", "Is the project mandatory?", "Who takes the minutes?", "Is registration still open?"]
  details: ["Do labs give a bonus?"]
  heading: Requirements
  outdated: "Attendance is mandatory."
  agreeing: "Attendance is not required."
  nearby: ["The project is mandatory for everyone.", "The textbook is optional."]
- question: "Who do I contact about payroll?"
  answer: "Write to the people team at payroll@example.org."
  same: ["who handles payroll questions", "Who should I ask about my salary payment?", "payroll contact?", "Who can help with a payroll problem?", "Who do I talk to about payroll?"]
  other: ["Who do I contact about my laptop?", "When is payroll run?", "Who do I contact about harassment?", "How do I get a raise?"]
  heading: Contacts
  outdated: "For payroll, write to finance@example.org."
  agreeing: "Payroll questions go to payroll@example.org."
  nearby: ["Payroll is run on the 20th.", "For your laptop, contact the IT desk."]
- question: "How big can a project team be?"
  answer: "Up to five people, and at least two."
  same: ["max team size for the project?", "How many people can be in a project group?", "what's the largest a team can be", "how many members per project team", "How large can a project team be?"]
  other: ["How long can the project report be?", "How do I find a project team?", "When is the project due?", "How big can the upload be?"]
  heading: Project
  outdated: "A project team has up to four people."
  agreeing: "Project teams have 2 to 5 members."
  nearby: ["The project report can be ten pages long.", "The project is due on 5 December."]
- question: "Can I work from home on Fridays?"
  answer: "Yes, Fridays are remote for everyone."
  same: ["is remote work allowed on friday", "Can I WFH on Friday?", "do I have to be in the office on Fridays?", "Are Fridays remote?", "Am I allowed to work from home on Fridays?"]
  other: ["Can I work from home on Mondays?", "Can I leave early on Fridays?", "Can I work from abroad?", "Is lunch provided on Fridays?"]
  heading: Remote work
  outdated: "You cannot work from home on Fridays."
  agreeing: "Everyone works from home on Fridays."
  nearby: ["Mondays are office days.", "Working from abroad needs approval."]
- question: "Where do I submit my assignments?"
  answer: "Upload them to Gradescope as one zip."
  same: ["where do we hand in homework", "How do I turn in my assignment?", "where should assignments be uploaded", "assignment submission site?", "Where do I need to submit my assignments?"]
  other: ["When do I submit my assignments?", "Where do I find my grades?", "Where do I submit a complaint?", "Can I resubmit an assignment?", "Where do I submit my assignments appeal form?"]
  heading: Assignments
  outdated: "Submit assignments on Moodle."
  agreeing: "Assignments are submitted on Gradescope."
  nearby: ["You can resubmit an assignment once.", "The appeal form goes to the registrar."]
- question: "What Python version should I install?"
  answer: "Python 3.12 or later."
  same: ["which version of python do we need", "What Python do I need for the course?", "python version?", "Which Python release is required?", "What Python version should I use?"]
  other: ["What Java version should I install?", "How do I uninstall Python?", "What editor should I install?", "Why do we use Python?", "What Python formatter version should I install?"]
  heading: Setup
  outdated: "Install Python 3.10."
  agreeing: "You need Python 3.12 or newer."
  nearby: ["Install Java 21 for the last lab.", "The formatter should be version 24."]
- question: "How do I request a new laptop?"
  answer: "Open a ticket with IT and have your manager approve it."
  same: ["how can I get a new laptop", "What's the process to order a replacement laptop?", "I need a new computer, how do I ask for one?", "laptop request process", "How do I ask for a new laptop?"]
  other: ["How do I request a new monitor?", "How do I return my old laptop?", "How do I request time off?", "How do I encrypt my laptop?", "How do I request a new laptop charger?"]
  heading: Equipment
  agreeing: "To request a new laptop, open an IT ticket, which your manager approves."
  nearby: ["A new monitor is requested from facilities.", "Laptop chargers are in the supply cupboard."]
- question: "Is there a dress code?"
  answer: "No. Wear what is comfortable, and closed shoes in the lab."
  same: ["what should I wear", "Do we have a dress code?", "any rules about clothing?", "dress code?"]
  other: ["Is there a code of conduct?", "Is there a door code?", "Is there a discount code?", "Is there a style guide for code?"]
  details: ["Do I need closed shoes in the lab?"]
- question: "Why is the build failing on Windows?"
  answer: "The path is too long. Clone into C:\\src and it passes."
  same: ["build fails on windows, why?", "What makes the Windows build break?", "windows build is broken, how do I fix it", "Why won't it compile on Windows?"]
  other: ["Why is the build failing on Linux?", "Why is the build slow on Windows?", "How do I install Windows?", "Why are the tests flaky?"]
- question: "When do we get our grades?"
  answer: "Within two weeks of each deadline."
  same: ["when will grades be released", "How long until the marks come out?", "when are results published?", "When will I know my grade?", "When do we get our grades back?"]
  other: ["How are grades calculated?", "Where do I appeal a grade?", "When do we get our certificates?", "What grade do I need to pass?", "When do we get our grades transcript?"]
  heading: Grades
  outdated: "Grades are released within three weeks of each deadline."
  agreeing: "Grades come out within 2 weeks of a deadline."
  nearby: ["Certificates are sent in January.", "Transcripts are issued at the end of the year."]
- question: "How much does the course cost?"
  answer: "It is 300 euros, or free for enrolled students."
  same: ["what's the price of the course", "Course fee?", "how much do I have to pay for this course", "What is the tuition?", "How much does this course cost?"]
  other: ["How long does the course last?", "How much does the textbook cost?", "How many credits is the course?", "Who teaches the course?", "How much does the advanced course cost?"]
  heading: Prices
  outdated: "The course costs 250 euros."
  agreeing: "The course fee is €300."
  nearby: ["The advanced course costs 450 euros.", "The textbook costs 35 euros."]
- question: "Can I bring my dog to the office?"
  answer: "Dogs are welcome on the ground floor."
  same: ["are dogs allowed in the office", "Is the office dog friendly?", "can i take my dog to work?", "May I bring a puppy into the office?", "Can I bring my dog into the office with me?"]
  other: ["Can I bring my kids to the office?", "Can I bring a guest to the party?", "Can I smoke in the office?", "Can I bring my bike to the office?"]
  heading: Visitors
  outdated: "Dogs are not permitted in the office."
  agreeing: "You can bring your dog to the ground floor of the office."
  nearby: ["Kids may visit the office in school holidays.", "Bikes stay in the basement."]
- question: "What is the API rate limit?"
  answer: "600 requests a minute for each token."
  same: ["how many API requests can I make per minute", "API rate limits?", "Is the API throttled?", "what's the request limit on the api", "What is the rate limit of the API?"]
  other: ["What is the API base URL?", "What is the upload size limit?", "What is the API version?", "What is the exchange rate?", "What is the API rate limit for webhooks?"]
  heading: Limits
  outdated: "The API rate limit is 300 requests a minute."
  agreeing: "Each token may make 600 API requests per minute."
  nearby: ["The rate limit for webhooks is 50 a minute.", "Uploads are limited to 100 MB."]
- question: "How do I join the study group?"
  answer: "React to the pinned message in the lobby and you get the role."
  same: ["how can I become a member of the study group", "How to sign up for the study group?", "I want to get into the study group, how?", "joining the study group", "How would I join the study group?"]
  other: ["How do I leave the study group?", "When does the study group meet?", "How do I join the football team?", "Who runs the study group?"]
  heading: Study group
  agreeing: "To join the study group, react to the pinned message."
  nearby: ["To leave the study group, tell a moderator.", "The study group meets on Sundays."]
- question: "Where is the final exam held?"
  answer: "In the Sports Hall, entrance B."
  same: ["which room is the final in", "Final exam location?", "where do we sit the final exam", "What building is the final exam in?", "Where is the final exam?"]
  other: ["When is the final exam held?", "Where is the midterm exam held?", "Is the final exam open book?", "Where is the final party held?", "Where is the final exam resit held?"]
  heading: Rooms
  outdated: "The final exam is held in the Old Library."
  agreeing: "The final exam takes place in the Sports Hall."
  nearby: ["The midterm exam is held in Hall D.", "The resit of the final exam is held in Room 4."]
- question: "Do we get a certificate?"
  answer: "Yes, everyone who passes gets a PDF certificate."
  same: ["is there a certificate at the end", "Will I receive a certificate of completion?", "does the course give a certificate?", "certificate after finishing?"]
  other: ["Do we get a refund?", "Do we get a laptop?", "How do I renew an SSL certificate?", "Do we get feedback?"]
- question: "What happens if I miss a lab?"
  answer: "You can make up one lab in the last week."
  same: ["I missed a lab, what now?", "can I make up a missed lab", "What if I can't attend a lab session?", "consequences of skipping a lab?", "What if I miss a lab?"]
  other: ["What happens if I miss the exam?", "What happens in the first lab?", "Where is the lab?", "What happens if I cheat?"]
  heading: Absence
  outdated: "A missed lab cannot be made up."
  agreeing: "One missed lab can be made up in the last week."
  nearby: ["If you miss the exam, you take the resit.", "The first lab sets up your tools."]
- question: "How do I enable dark mode?"
  answer: "Open Settings, then Appearance, and choose Dark."
  same: ["how to turn on dark mode", "Is there a dark theme?", "where do I switch to dark mode?", "dark mode setting", "How do I activate dark mode?"]
  other: ["How do I enable notifications?", "How do I enable offline mode?", "How do I change the font?", "How do I enable debug mode?", "How do I enable dark mode in emails?"]
  heading: Settings
  agreeing: "Dark mode is under Settings, Appearance."
  nearby: ["Enable offline mode under Sync.", "For dark mode in emails, use your mail program's theme."]
- question: "Who is the on-call engineer this week?"
  answer: "The rota is in PagerDuty, under Platform."
  same: ["who's on call", "Who is on call right now?", "which engineer has the pager this week?", "on-call person this week?"]
  other: ["Who is the release manager this week?", "How much is on-call pay?", "Who is the lead engineer?", "What is for lunch this week?"]
- question: "When is payday?"
  answer: "On the 25th of each month."
  same: ["when do we get paid", "What day is salary paid?", "which day of the month does my pay arrive?", "pay date?", "remind me when is payday"]
  other: ["When is the holiday party?", "How much do I get paid?", "When is the bonus decided?", "Where is my payslip?", "When is payday for freelancers?"]
  heading: Pay
  outdated: "Payday is the 28th of each month."
  agreeing: "Salaries are paid on the 25th."
  nearby: ["Freelancers are paid 30 days after their invoice.", "Your payslip is in the HR portal."]
- question: "Can I use ChatGPT for homework?"
  answer: "Yes, if you say so in a comment and can explain the code."
  same: ["is chatgpt allowed for assignments", "Are we permitted to use ChatGPT on the homework?", "may I use AI tools for my homework?", "chatgpt ok for hw?", "Can we use ChatGPT for the homework?"]
  other: ["Can I use ChatGPT in the exam?", "Can I use Java for homework?", "Can I get an extension for homework?", "Who made ChatGPT?"]
  heading: AI tools
  outdated: "Using ChatGPT for homework is forbidden."
  agreeing: "ChatGPT is allowed for homework if you say so in a comment."
  nearby: ["ChatGPT is banned in the exam.", "Homework must be in Python, not Java."]
- question: "How do I connect to the VPN?"
  answer: "Install WireGuard and import the profile from the IT portal."
  same: ["vpn setup?", "How can I get on the VPN?", "steps to set up the company VPN", "how to access the vpn from home"]
  other: ["How do I connect to the database?", "How do I connect to the printer?", "Why does the VPN drop?", "How do I disconnect my calendar?"]
  details: ["Where do I get the WireGuard profile?"]
- question: "What time is the daily standup?"
  answer: "09:45, in the team's voice channel."
  same: ["when is standup", "When do we have the daily stand-up meeting?", "standup time?", "what time do we do standups", "What time is the daily standup meeting?"]
  other: ["What time is the retro?", "Who runs the daily standup?", "How long is the daily standup?", "What time is lunch?", "What time is the design team's daily standup?"]
  heading: Meetings
  outdated: "The daily standup is at 09:15."
  agreeing: "The daily standup starts at 9:45."
  nearby: ["The design team's daily standup is at 11:00.", "The retro is at 16:00 on Fridays."]
- question: "Is there a vegetarian option at lunch?"
  answer: "Yes, there is always one vegetarian and one vegan dish."
  same: ["do they serve vegetarian food at lunch", "Any veggie meals for lunch?", "I don't eat meat, is there something for me at lunch?", "vegetarian lunch available?"]
  other: ["Is there a gluten-free option at lunch?", "What time is lunch?", "Is lunch free?", "Is there a remote option for the meeting?"]
  details: ["Is there a vegan dish?"]
- question: "How long is parental leave?"
  answer: "Sixteen weeks at full pay, for either parent."
  same: ["how many weeks of parental leave do we get", "Length of maternity leave?", "how much time off do new parents get?", "parental leave duration", "How long does parental leave last?"]
  other: ["How long is sick leave?", "How do I apply for parental leave?", "How long is the probation period?", "How long is the notice period?", "How long is unpaid parental leave?"]
  heading: Leave
  outdated: "Parental leave is twelve weeks."
  agreeing: "Parental leave lasts 16 weeks."
  nearby: ["Unpaid parental leave can last a year.", "Sick leave lasts up to six weeks."]
- question: "Where can I find the lecture slides?"
  answer: "In the Slides folder of the course site."
  same: ["where are the slides", "Are the slides posted somewhere?", "link to the lecture slides?", "how do I download the slides from class"]
  other: ["Where can I find the past exams?", "Where can I find the lecture hall?", "Where can I find the lecturer?", "Who made the lecture schedule?"]
- question: "What does error E42 mean?"
  answer: "The licence has expired. Renew it under Billing."
  same: ["what is E42", "I'm getting error E42, what's wrong?", "meaning of error code E42?", "why do I see E42"]
  other: ["What does error E43 mean?", "What does error 500 mean?", "What does the yellow light mean?", "How do I report an error?"]
- question: "How do I cancel my subscription?"
  answer: "Go to Billing and choose End plan. It runs until the month's end."
  same: ["how can I end my subscription", "I want to unsubscribe from the paid plan, how?", "cancel subscription", "How to stop my plan?", "How do I go about cancelling my subscription?"]
  other: ["How do I renew my subscription?", "How do I upgrade my subscription?", "How do I cancel a meeting?", "How much is the subscription?", "How do I cancel my newsletter subscription?"]
  heading: Subscriptions
  agreeing: "To cancel your subscription, choose End plan under Billing."
  nearby: ["To upgrade your subscription, choose Change plan.", "The newsletter is cancelled by the link at its foot."]
- question: "Is the final exam open book?"
  answer: "No, but you may bring one page of notes."
  same: ["can we use books in the final", "Is the final an open-book exam?", "open book final?", "Are textbooks allowed during the final exam?"]
  other: ["Is the midterm open book?", "Is the final exam online?", "Is the final exam cumulative?", "Is the library open?"]
  heading: Exam rules
  outdated: "The final exam is open book."
  agreeing: "The final exam is not open book."
  nearby: ["The midterm is open book.", "The final exam is cumulative."]
- question: "What is the passing grade?"
  answer: "You need 55% overall."
  same: ["what score do I need to pass", "Minimum mark to pass the course?", "pass mark?", "How many percent are needed for passing?", "What is the passing grade here?"]
  other: ["What is the average grade?", "What is the highest grade?", "What is the late penalty?", "When are grades out?"]
  heading: Marks
  outdated: "The passing grade is 50%."
  agreeing: "To pass, you need 55%."
  nearby: ["The average grade last year was 68%.", "The late penalty is 10% a day."]
- question: "How do I book a meeting room?"
  answer: "Add the room as a guest of your calendar event."
  same: ["how can I reserve a conference room", "Meeting room booking?", "what's the way to get a room for a meeting", "how to book a room", "How do I reserve a meeting room?"]
  other: ["How do I book a flight?", "How do I book a desk?", "How big is the meeting room?", "How do I record a meeting?", "How do I book a meeting room projector?"]
  heading: Booking
  agreeing: "Book a meeting room by adding it to your calendar event."
  nearby: ["Book a desk in the Desks app.", "A projector is booked at reception."]
- question: "Who is the teaching assistant for lab 2?"
  answer: "Lab 2 is run by the senior TA, who sits in Room 12."
  same: ["who's the TA for lab 2", "Which assistant runs lab 2?", "lab 2 TA?", "Who teaches the second lab?"]
  other: ["Who is the teaching assistant for lab 3?", "When is lab 2?", "How do I become a teaching assistant?", "What is lab 2 about?"]
- question: "Does the company pay for conferences?"
  answer: "Yes, one a year, up to 1,500 euros."
  same: ["is there a conference budget", "Will work cover a conference ticket?", "can I get a conference paid for?", "Are conference fees reimbursed?"]
  other: ["Does the company pay for my phone?", "Does the company pay for overtime?", "Does the company host conferences?", "Which conference room is free?"]
  heading: Benefits
  outdated: "The company pays up to 1,000 euros for a conference."
  agreeing: "The company pays for one conference a year, up to €1,500."
  nearby: ["The company pays for your phone.", "Overtime is not paid."]
- question: "How do I run the tests?"
  answer: "Run make test in the repository's root."
  same: ["how to run the test suite", "What command runs the tests?", "running tests locally?", "how can i execute the unit tests"]
  other: ["How do I run the linter?", "How do I write a test?", "How do I run the server?", "Why do the tests take so long?", "How do I run the load tests?"]
  heading: Development
  outdated: "Run the tests with tox."
  agreeing: "The tests are run with make test."
  nearby: ["Run the linter with make lint.", "The load tests are run with locust."]
- question: "When does the semester end?"
  answer: "On 18 December."
  same: ["last day of the semester?", "When is the end of term?", "what date does the semester finish", "when is the semester over", "When does the semester finish?"]
  other: ["When does the semester start?", "When does the lecture end?", "How many semesters are there?", "When does registration end?", "When does the semester break end?"]
  heading: Calendar
  outdated: "The semester ends on 11 December."
  agreeing: "The semester ends on December 18."
  nearby: ["The semester starts on 7 September.", "The semester break ends on 2 November."]
- question: "Can I switch lab sections?"
  answer: "Yes, until week 3, through the registrar."
  same: ["is it possible to change my lab group", "How do I move to another lab section?", "can i swap into a different lab", "changing lab section allowed?"]
  other: ["Can I skip lab sessions?", "Can I switch majors?", "How many lab sections are there?", "Can I switch project teams?"]
- question: "What is the refund policy?"
  answer: "A full refund within 14 days, none after."
  same: ["can I get my money back", "How do refunds work?", "refund rules?", "Do you give refunds?"]
  other: ["What is the privacy policy?", "What is the late policy?", "What is the shipping cost?", "What is the remote work policy?"]
  heading: Policies
  outdated: "We give a full refund within 30 days."
  agreeing: "Refunds are given in full within 14 days."
  nearby: ["Our privacy policy is to share nothing.", "Shipping costs 5 euros."]
- question: "Where is the first aid kit?"
  answer: "In the kitchen, under the sink."
  same: ["where can I find the first aid box", "First-aid kit location?", "where do we keep the first aid supplies", "I need the first aid kit, where is it?", "Where is the first aid kit kept?"]
  other: ["Where is the fire extinguisher?", "Who is the first aider?", "Where is the first lecture?", "Where is the starter kit?", "Where is the first aid kit inspection log?"]
  heading: Safety
  outdated: "The first aid kit is at reception."
  agreeing: "The first aid kit is under the kitchen sink."
  nearby: ["The fire extinguisher is by the lift.", "The first aider is Joan Mills."]
- question: "How do I add a user to a workspace?"
  answer: "An owner invites them under Members, by email."
  same: ["how can I invite someone to the workspace", "Adding a new member to our workspace?", "how to give a colleague access to the workspace", "add user to workspace"]
  other: ["How do I remove a user from a workspace?", "How do I create a workspace?", "How do I rename a workspace?", "How do I add a file to a workspace?"]
- question: "Is there a group chat for the course?"
  answer: "Yes, this server is the only official one."
  same: ["does the class have a group chat", "Is there a course chat group?", "any group chat for this class?", "do we have a chat for the course"]
  other: ["Is there a group project for the course?", "Is there a waiting list for the course?", "Is there a textbook for the course?", "Is there a group discount?"]
- question: "How often are backups taken?"
  answer: "Every night at 02:00 UTC."
  same: ["backup frequency?", "How frequently do we back up?", "when do the backups run", "what's the backup schedule", "How often are backups made?"]
  other: ["How long are backups kept?", "Where are backups stored?", "How do I restore a backup?", "How often are passwords rotated?", "How often are backups tested?"]
  heading: Backups
  outdated: "Backups are taken every night at 04:00 UTC."
  agreeing: "Backups run nightly at 02:00 UTC."
  nearby: ["Backups are kept for 35 days.", "Backups are tested each quarter."]
- question: "What are the prerequisites for this course?"
  answer: "School algebra is enough."
  same: ["what do I need to know before taking the course", "Any prereqs?", "is prior knowledge required for this class?", "course prerequisites"]
  other: ["What are the learning goals of this course?", "What are the deadlines for this course?", "What comes after this course?", "What are the reviews of this course?"]
- question: "Can I audit the class?"
  answer: "Yes, ask the lecturer for guest access."
  same: ["is auditing allowed", "May I sit in on the class without credit?", "can i take the course as an auditor", "is it possible to audit this course"]
  other: ["Can I drop the class?", "Can I retake the class?", "When is the security audit?", "Can I record the class?"]
- question: "How do I report a bug?"
  answer: "Open an issue with the Bug template and attach the log."
  same: ["where do I file a bug report", "I found a bug, what should I do?", "bug reporting process?", "how to submit a bug"]
  other: ["How do I request a feature?", "How do I fix a bug?", "How do I report sick?", "How many bugs are open?", "How do I report a security bug?"]
  heading: Reporting
  agreeing: "To report a bug, open an issue with the Bug template."
  nearby: ["Report a security bug by email, never in an issue.", "Request a feature in the forum."]
- question: "What is the maximum file size for uploads?"
  answer: "100 MB for each file."
  same: ["how large can an uploaded file be", "Upload size limit?", "max upload size", "what's the biggest file I can upload"]
  other: ["What is the maximum number of uploads?", "What file types can I upload?", "What is the minimum screen size?", "Why did my upload disappear?"]
  heading: Uploads
  outdated: "An uploaded file can be at most 50 MB."
  agreeing: "Uploads can be up to 100 MB each."
  nearby: ["You can make 20 uploads a day.", "You can upload PDF and PNG files."]
- question: "Do interns get health insurance?"
  answer: "Yes, from their first day."
  same: ["are interns covered by health insurance", "Is there medical insurance for interns?", "health coverage for interns?", "As an intern, am I insured for health?", "Do interns receive health insurance?"]
  other: ["Do contractors get health insurance?", "Do interns get paid?", "Do interns get a laptop?", "Which dental plan do we have?"]
  heading: Interns
  outdated: "Interns do not get health insurance."
  agreeing: "Interns have health insurance from day one."
  nearby: ["Contractors arrange their own health insurance.", "Interns are paid monthly."]
- question: "When are office hours on Thursday?"
  answer: "From 15:00 to 16:00, online."
  same: ["thursday office hours time?", "What time are Thursday's office hours?", "when can I come to office hours thursday", "office hours on thursday are when?"]
  other: ["When are office hours on Tuesday?", "When is the lecture on Thursday?", "When is the office closed?", "Who holds office hours?"]
  heading: Office hours
  outdated: "On Thursday, office hours are from 13:00 to 14:00."
  agreeing: "Thursday's office hours are 15:00 to 16:00."
  nearby: ["On Tuesday, office hours are from 10:00 to 11:00.", "The Thursday lecture is at 09:00."]
- question: "How do I transfer money from savings to checking?"
  answer: "Choose Move money, then pick Savings as the source."
  same: ["how can I move funds from savings into checking", "Transfer from my savings account to checking?", "how to send money out of savings to my checking", "savings to checking transfer"]
  other: ["How do I transfer money from checking to savings?", "How do I open a savings account?", "How do I transfer money abroad?", "What is the savings interest rate?"]
- question: "When is essay 2 due?"
  answer: "Essay 2 is now due on 3 November."
  same: ["essay 2 deadline?", "what's the due date for essay 2", "By when do I hand in the second essay?", "when do we have to submit essay 2", "When is the essay 2 deadline?"]
  other: ["What is essay 2 about?", "What happens if my essay is late?", "How long should essay 2 be?", "When is the draft of essay 2 due?", "When is essay 2 returned?"]
  heading: Essay 2
  outdated: "Essay 2 is due on 27 October."
  agreeing: "Hand in essay 2 by 3 November."
  nearby: ["It is about the French Revolution.", "A late essay loses five marks a day."]
- question: "What is the notice period for managers?"
  answer: "Managers give three months of notice."
  same: ["how much notice does a manager have to give", "manager notice period?", "How long is a manager's notice?", "notice required from managers"]
  other: ["What is the notice period for engineers?", "What is the probation period for managers?", "What is the notice period for directors?", "What is the notice period for interns?"]
  heading: Leaving
  outdated: "The notice period for managers is two months."
  agreeing: "For managers the notice period is 3 months."
  nearby: ["Engineers give one month of notice.", "Directors give six months of notice."]
- question: "How much is a monthly bus pass?"
  answer: "It is 49 euros."
  same: ["price of the monthly bus pass", "what does a bus pass cost per month", "monthly bus ticket cost?", "How much do I pay for a month's bus pass?", "How much does a monthly bus pass cost?"]
  other: ["How much is a yearly bus pass?", "How much is a monthly train pass?", "How much is a weekly bus pass?", "Where do I buy a monthly bus pass?"]
  heading: Passes
  outdated: "A monthly bus pass is 42 euros."
  agreeing: "The monthly bus pass costs 49 euros."
  nearby: ["A yearly bus pass is 400 euros.", "A monthly train pass is 88 euros."]
- question: "How much should I feed a kitten?"
  answer: "60 g a day, in four meals."
  same: ["how much food does a kitten need", "kitten feeding amount?", "What's the daily portion for kittens?", "how much do kittens eat"]
  other: ["How much should I feed a puppy?", "How much should I feed an adult cat?", "What should I feed a kitten?", "How much should a kitten weigh?"]
  heading: Feeding
  outdated: "Feed a kitten 45 g a day."
  agreeing: "A kitten eats 60 g a day."
  nearby: ["Feed a puppy 200 g a day.", "An adult cat needs 80 g."]
- question: "What is the timeout for read requests?"
  answer: "Reads time out after 5 seconds."
  same: ["read timeout?", "after how long does a read request time out", "How many seconds until reads time out?", "what's the read request timeout"]
  other: ["What is the timeout for write requests?", "What is the size limit for read requests?", "How do I change the timeout for read requests?", "What is the timeout for internal read requests?"]
  heading: Timeouts
  outdated: "Read requests time out after 10 seconds."
  agreeing: "The timeout for read requests is five seconds."
  nearby: ["Write requests time out after 30 seconds.", "Change a timeout in the gateway's settings."]
- question: "Who is the head of marketing?"
  answer: "Dana Weiss, since March."
  same: ["who leads marketing", "marketing lead?", "Who's in charge of the marketing department?", "who runs the marketing team"]
  other: ["Who is the head of sales?", "Who is the deputy head of marketing?", "Who was the head of marketing before?", "Where does the head of marketing sit?"]
  heading: Who is who
  outdated: "The head of marketing is Omar Haddad."
  agreeing: "Marketing is headed by Dana Weiss."
  nearby: ["The head of sales is Li Na.", "The deputy head of marketing is Paul Roth."]
- language: multi
  question: "Wann beginnt die Vorlesung?"
  answer: "Sie beginnt um 10:15."
  same: ["Um wie viel Uhr fängt die Vorlesung an?", "Vorlesungsbeginn?", "wann geht die vorlesung los", "Wann beginnt eigentlich die Vorlesung?"]
  other: ["Wann endet die Vorlesung?", "Wann beginnt die Übung?", "Wo ist die Vorlesung?", "Wer hält die Vorlesung?"]
  heading: Zeiten
  outdated: "Die Vorlesung beginnt um 9:15."
  agreeing: "Die Vorlesung beginnt um 10:15."
  nearby: ["Die Vorlesung endet um 11:45.", "Die Übung beginnt um 14:00."]
- language: multi
  question: "¿Cuántos días de vacaciones tienen los empleados?"
  answer: "Tienen 24 días al año."
  same: ["¿Cuántas vacaciones le tocan a un empleado?", "días de vacaciones de los empleados", "¿De cuántos días de vacaciones dispone un trabajador?"]
  other: ["¿Cuántos días de vacaciones tienen los becarios?", "¿Cuántos días de baja tienen los empleados?", "¿Cómo piden vacaciones los empleados?"]
  heading: Vacaciones
  outdated: "Los empleados tienen 22 días de vacaciones."
  agreeing: "Los empleados tienen 24 días de vacaciones."
  nearby: ["Los becarios tienen 10 días de vacaciones.", "Las vacaciones se piden en el portal."]
- language: multi
  question: "สอบกลางภาควันไหน"
  answer: "เลื่อนเป็นวันที่ 22 ตุลาคม"
  same: ["สอบกลางภาคเมื่อไหร่", "วันสอบกลางภาคคือวันอะไร", "กลางภาคสอบวันที่เท่าไร", "จะสอบกลางภาควันไหนเหรอ"]
  other: ["สอบปลายภาควันไหน", "สอบกลางภาคที่ไหน", "สอบกลางภาคออกเรื่องอะไร", "ประกาศคะแนนกลางภาควันไหน"]
  heading: การสอบ
  outdated: "สอบกลางภาควันที่ 15 ตุลาคม"
  agreeing: "สอบกลางภาควันที่ 22 ตุลาคม"
  nearby: ["สอบปลายภาควันที่ 9 ธันวาคม", "ห้องสอบกลางภาคคือห้อง 401"]
- language: multi
  question: "Combien coûte le repas du midi ?"
  answer: "Il coûte 6 euros."
  same: ["Quel est le prix du déjeuner ?", "tarif du repas de midi", "c'est combien le repas à midi"]
  other: ["Combien coûte le repas du soir ?", "Où se prend le repas du midi ?", "Combien coûte le repas du midi pour les invités ?"]
  heading: Cantine
  outdated: "Le repas du midi coûte 5 euros."
  agreeing: "Le repas du midi coûte 6 euros."
  nearby: ["Le repas du soir coûte 8 euros.", "Les invités paient 11 euros à midi."]
# So that each rule of core/paraphrases/conflicts.py has a chance to earn its place.
- question: "What does max_rows do?"
  answer: "It caps the size of a result."
  same: ["what is max_rows for", "meaning of max_rows?"]
  other: ["What does max_cols do?", "What does min_rows do?", "What does max_row_size do?"]
- question: "Which repairs are covered?"
  answer: "Screens and keyboards."
  same: ["what repairs does the plan cover", "covered repairs?"]
  other: ["Which repairs are not covered?", "Which repairs aren't covered?"]
- question: "How do I lock a record with a key?"
  answer: "Press the padlock and enter the key."
  same: ["how to lock a record using a key", "locking a record with a key?"]
  other: ["How do I unlock a record with a key?", "How do I lock a record without a key?"]
- question: "What are the shop's morning hours in July?"
  answer: "From 8:00 to 12:00."
  same: ["shop hours on July mornings?", "when is the shop open in the morning in july"]
  other: ["What are the shop's morning hours in June?", "What are the shop's evening hours in July?", "What are the shop's afternoon hours in July?", "What are the shop's morning hours in August?"]
- question: "When is the spring fair?"
  answer: "On the second Saturday of April."
  same: ["date of the spring fair?", "what day is the spring fair on"]
  other: ["When is the autumn fair?", "When is the summer fair?", "What is the spring fair about?", "What is the spring fair?"]
- question: "Is the canteen open today?"
  answer: "Yes, until 14:00."
  same: ["canteen open today?", "can I eat in the canteen today"]
  other: ["Is the canteen open tomorrow?", "Was the canteen open yesterday?"]
- question: "How do I import contacts on Android?"
  answer: "Choose Contacts, then From file."
  same: ["importing contacts on android?", "how can i load my contacts into the Android app"]
  other: ["How do I export contacts on Android?", "How do I import contacts on iPhone?", "How do I delete contacts on Android?"]
- question: "How do I upload a public dataset?"
  answer: "Drag it onto the Data page."
  same: ["uploading a public dataset?", "how to put up a public dataset"]
  other: ["How do I download a public dataset?", "How do I upload a private dataset?"]
- question: "What is the minimum amount of shares I can buy?"
  answer: "Ten."
  same: ["smallest number of shares to buy?", "minimum share purchase?"]
  other: ["What is the maximum amount of shares I can buy?", "What is the minimum amount of shares I can sell?"]
- question: "How do I enable autosave?"
  answer: "Tick it in the File menu."
  same: ["turn on autosave?", "how to switch autosave on"]
  other: ["How do I disable autosave?", "What is autosave?"]
- question: "When is project 1 due?"
  answer: "Project 1 is due on 2 February."
  same: ["project 1 deadline", "project 1 due?", "what's the deadline for project 1"]
  other: ["What is project 1 about?", "What is project 1?", "What is due for project 1?", "What happens if my project is late?"]
- question: "ห้องสมุดเปิดกี่โมงวันจันทร์"
  language: multi
  answer: "แปดโมงเช้า"
  same: ["วันจันทร์ห้องสมุดเปิดกี่โมง", "วันจันทร์ห้องสมุดเปิดเวลาอะไร"]
  other: ["ห้องสมุดเปิดกี่โมงวันอังคาร", "ห้องสมุดปิดกี่โมงวันจันทร์"]
