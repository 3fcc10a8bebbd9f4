# The words of CS101, in English and Thai.
terms:
  algorithm:
    en: "Algorithm"
    th: "ขั้นตอนวิธี"
    aliases: ["อัลกอริทึม"]
    definition:
      en: "A finite series of exact steps that solves a problem"
      th: "ลำดับขั้นตอนที่ชัดเจนสำหรับแก้ปัญหา"
  bug:
    en: "Bug"
    th: "จุดบกพร่อง"
    definition: "A mistake that makes a program do something other than what was intended"
    related: ["debugger", "unit_test"]
  debugger:
    en: "Debugger"
    th: "โปรแกรมตรวจแก้จุดบกพร่อง"
    definition: "A tool that pauses a program so that you can step through it line by line"
    related: ["bug", "ide"]
  ide:
    en: "Integrated Development Environment"
    th: "สภาพแวดล้อมสำหรับการพัฒนาแบบเบ็ดเสร็จ"
    definition: "An editor with a debugger and other programming tools built in"
    examples: ["Thonny", "VS Code"]
  unit_test:
    en: "Unit test"
    th: "การทดสอบหน่วย"
    definition: "A small program that checks one function on its own"
    related: ["bug"]
  forecast:
    en: "Forecast"
    th: "ค่าพยากรณ์"
    definition: "The temperature that was predicted for a day in the weather data"
    data_column: "forecast_c"
    unit: "°C"
    related: ["mape"]
  mape:
    en: "Mean Absolute Percentage Error"
    th: "ค่าเฉลี่ยร้อยละความคลาดเคลื่อนสัมบูรณ์"
    definition:
      en: "How far forecasts are from the real values on average, as a percentage"
      th: "ค่าเฉลี่ยของความต่างระหว่างค่าพยากรณ์กับค่าจริง คิดเป็นร้อยละ"
    formula: "100 * mean(abs((actual - forecast) / actual))"
    target: "< 10%"
    related: ["forecast"]

acronyms:
  IDE: "Integrated Development Environment"
  MAPE: "Mean Absolute Percentage Error"
  PR: "Pull request"
  TA: "Teaching assistant"
