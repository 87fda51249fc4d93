"""Model-labelled phrases with their right values, as of Wednesday 13 January 2027, 10:15 in New York."""

from datetime import datetime
from zoneinfo import ZoneInfo

NOW = datetime(2027, 1, 13, 10, 15, tzinfo=ZoneInfo("America/New_York"))


def table(text):
    """Each line is a value, `=`, and the phrases that give it, with `|` between them."""
    lines = (line.split(" = ", 1) for line in text.strip().splitlines())
    return [(phrase, value) for value, phrases in lines for phrase in phrases.split(" | ")]


ONCE = table("""
01-13 10:35 = in 20 minutes | 20m | twenty mins from now | after 20 min | in 20 | PT20M | 20分钟后 | 过二十分钟 | +20m
01-13 10:45 = in half an hour | in .5 hours | in 1/2 hour | 半小时后 | 半個鐘頭之後 | quarter to eleven | 差一刻十一点
01-13 10:30 = in a quarter of an hour | half past ten | 10:30 | ten thirty | half ten | 一刻钟后 | 十点半
01-13 11:45 = in an hour and a half | in 1h30 | in 1h30m | in one and a half hours | in 1 hour and 30 minutes
01-13 11:45 = 1.5 hours later | in 90 minutes' time | 一个半小时后 | 1小时30分钟后
01-13 12:00 = noon | 12 noon | at midday | 12pm | noonish | lunchtime | 12 o'clock | 中午 | 正午十二点 | noon today
01-13 16:50 = ten to five | 10 minutes before 5pm | 4.50pm | 1650 | 16h50 | 450 p.m. | 差十分五点 | 下午五点差十分
01-13 17:00 = 5 | at five | 5ish | around 5 | five o'clock in the afternoon | 17:00 | end of the day | EOD | 5 P.M.
01-13 17:00 = this afternoon at 5 | at 1700 hours | 2pm PT | 10pm London time | 22:00 UTC | 5pm sharp | 下午5点左右
01-13 20:00 = tonight | 8 tonight | this evening at eight | 8 | at 8 at night | 今晚 | 今晚八点 | 晚上8点整 | 8pm tonite
01-13 19:05 = seven oh five | five past seven | 7:05 in the evening | 七点零五分 | 晚上7点过5分
01-14 00:00 = midnight | tonight at 12 | midnight tonight | today at midnight | 24:00 | 今晚12点 | 午夜 | 12am
01-14 01:00 = tonight at 1 | 1 at night | 1am | 凌晨一点 | 今晚凌晨1点 | 半夜1点
01-14 06:00 = 06:00 | tomorrow 06:00 | tomorrow morning at 6 | 明早六点 | 6 in the morning tomorrow
01-14 09:00 = tomorrow | tommorow | tomorrow at 9 | tomorrow morning | Thursday | the 14th | 明天 | 周四 | 14号
01-14 10:15 = in a day | this time tomorrow | in 24 hours | 一天后 | 明天这个时候 | tomorrow at the same time
01-14 15:00 = tomorrow at 3 | 3 tomorrow | tomorrow afternoon | 明天下午三点 | 明天3pm | 2 hours before 5pm tomorrow
01-14 15:00 = 2027-01-14T15:00 | 20270114T200000Z | 2027-01-14 21:00+01:00 | 1/14 3pm | 14.01.2027 15:00
01-15 09:00 = the day after tomorrow | this Friday | end of the week | Fri 15 | 后天 | 這個禮拜五 | 2027-W02-5
01-15 10:00 = 周五十点 | Friday 10 | Friday, January 15th, 2027 at 10 a.m. | on the 15th at ten | 星期五上午10:00
01-19 09:00 = Tuesday of next week | next Tuesday | next week Tuesday | Tuesday next week | 下周二 | 下个星期二
01-20 10:15 = in a week | a week from now | in 5 business days | same time next week | 一周后 | 一个星期以后
01-20 09:00 = Wednesday | a week today | a week from today | this coming Wednesday
01-22 09:00 = next Friday | a week from Friday | a week on Friday | Friday week | two Fridays from now
01-27 17:00 = in two weeks at 5pm | Wednesday the week after next at 5 | 下下周三下午五点 | 两周后的下午5点
01-31 09:00 = end of the month | the last day of January | 31/1 | 1-31-27 | Jan. 31st | 月底 | 本月最后一天
02-01 09:00 = the first of next month | beginning of February | first Monday of next month | 下个月1号 | 二月一日
02-06 09:00 = Chinese New Year | 春节
03-01 09:00 = the first Monday of March | March first | 1 Mar 2027 | 2027/3/1 | 三月第一个周一 | 二零二七年三月一日
03-28 09:00 = Easter | Easter Sunday 2027 | 2 days after Good Friday | March twenty-eighth twenty twenty-seven
08-13 09:00 = Friday the 13th | 13 aug | the thirteenth of August | 13-Aug-27
11-25 09:00 = Thanksgiving | thanksgiving day | the fourth Thursday in November | 感恩节
12-24 09:00 = Christmas Eve | the day before Christmas | 圣诞节前一天
12-28 09:00 = 3 days after Christmas | three days after xmas
01-13 16:30 = 1630 hrs | sixteen thirty hours | pm 4:30 | four and a half o'clock | 4 o'clock 30 | 下午4.30 | 四点两刻
01-13 10:55 = forty minutes from right now | 40 minutes in the future | remind me in 40 minutes | 请在40分钟后提醒我
01-13 12:00 = 12 at noon | high noon | twelve hundred hours | 晌午
01-14 08:00 = 0800 hours | oh eight hundred | 8 at breakfast | next morning at 8 | 2moro, say 8 | 第二天早上8点
01-14 09:00 = next business day | 下一个工作日 | 翌日
01-14 19:30 = tomorrow at dinner 7:30 | dinner tomorrow at 7:30 | precisely 7:30 suppertime tomorrow
01-22 09:00 = 22 Friday | 22 this month | the Friday after next Monday | the Friday before Jan 25
03-22 09:00 = March 2027 22 | 22 2027 March | the 22nd two months from now | 两个月后的22号 | 公历3月22日
03-27 09:00 = Easter eve | Holy Saturday | the eve of Easter | the Saturday before Easter
04-23 09:00 = St George's Day
05-01 09:00 = 五一劳动节 | 2027 May Day | May Day '27
12-31 09:00 = New Year's Eve | the end of the year | 年底
""")

SERIES = table("""
every day at 09:00 = daily | every morning | each day at 9 | once a day | 每天 | 天天早上九点 | 0 9 * * * | FREQ=DAILY
every weekday at 07:00 = weekdays at 7 | Mon-Fri 7am | every day except weekends at 7 | 每个工作日早上7点
every weekday at 07:00 = at 7 every day but Saturday and Sunday | 周一到周五7点 | 0 7 ? * MON-FRI | 除了周末每天7点
every weekday at 07:00 = M-F at 7
every weekday at 07:00 = every weekday morning at 7 | every business day at 7am | 每天早上7点，周末除外
every Monday and Thursday at 18:00 = Mondays and Thursdays at 6 | every mon/thu 6pm | 每周一和周四晚上六点
every Monday and Thursday at 18:00 = twice a week on Monday and Thursday at 6pm | 每周一、四18:00 | 每周1、4晚上6点
every Friday at 01:00 the next day = every Friday night at 1
every day at 08:00 and 20:00 = every day at 8am and 8pm | twice daily at 8 and 20 | 每天早上8点和晚上8点
every day at 08:00 and 20:00 = every day at 8 in the morning and 8 in the evening
every day at 09:00, 12:00 and 17:00 = daily at 9, noon and 5 | 3 times a day at 9am, 12pm and 5pm
every 2 hours from 09:00 to 17:00, every weekday = every 2 hours from 9 to 5 on weekdays | 0 9-17/2 * * 1-5
every 2 hours from 09:00 to 17:00, every weekday = weekdays every two hours between 9am and 5pm
every 2 hours from 09:00 to 17:00, every weekday = 工作日上午9点到下午5点每两小时 | every 2h 9-5 mon-fri
every hour from 22:00 to 02:00 the next day = hourly from 10pm to 2
every 30 minutes, starting 13 January 2027 at 10:45 = every half hour | every 30 min | 每半小时 | 每隔30分钟一次
every hour, starting 13 January 2027 at 10:20 = every hour at :20 | hourly at twenty past | 每小时的20分
every 2 weeks on Tuesday at 09:00, starting 19 January 2027 = every other Tuesday | fortnightly on Tuesdays
every 2 weeks on Tuesday at 09:00, starting 19 January 2027 = 每两周的周二 | 每隔一周的周二 | 隔周二
every 2 days at 20:00, starting 13 January 2027 = every other day at 8pm | every second day at 8pm | 每隔一天晚上8点
every month on the 1st and the 15th at 09:00 = monthly on the 1st and 15th | 每月1号和15号 | 0 9 1,15 * *
every month on the last day at 09:00 = the last day of every month | at the end of each month | 每月底 | 0 9 L * *
every month on the last weekday at 09:00 = last working day of every month | 每月最后一个工作日 | 0 9 LW * *
every month on the last weekday at 09:00 = FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1
every month on the last Friday at 09:00 = every last Friday | 每月最后一个周五 | 0 9 * * 5L | FREQ=MONTHLY;BYDAY=-1FR
every month on the first Monday and the third Monday at 09:00 = every first and third Monday of the month
every month on Friday the 13th at 09:00 = every Friday the 13th
every month on Friday and also on the 13th at 09:00 = 0 9 13 * 5
every year on 3 March at 09:00 = every March 3rd | annually on 3 March | 每年3月3日
every year on Easter at 09:00 = every Easter | 每年复活节
every day at 09:00, until 3 March 2027 = daily until March 3 | every day until March 3 at 9 | 每天9点直到3月3日
every day at 09:00, starting 14 January 2027, 5 times = daily at 9, five times | 每天9点，共5次 | FREQ=DAILY;COUNT=5
every day at 09:00, until 27 January 2027 at 09:00 = every day for 2 weeks | 每天9点，持续两周
every day at 09:00, starting 1 March 2027, until 5 March 2027 = daily from March 1 to March 5 | daily from 1-5 March
every day at 09:00, starting 18 January 2027, until 24 January 2027 = every day next week
every day at 09:00, starting 18 January 2027 = daily starting Monday | starting Monday, every day | 从下周一开始每天
every day at 09:00, except in August and 25 December = every day except Dec 25 and in August
every day at 09:00, except 20 December 2027 to 3 January 2028 = daily except Dec 20 to Jan 3
every weekday at 09:00, except public holidays in US = every weekday except US holidays
every weekday at 09:00, except public holidays in DE = weekdays at 9, except public holidays in Germany
every weekday at 09:00, except public holidays in CN = 每个工作日9点，节假日除外
every weekday at 09:00, except public holidays in DE = daily except weekends and holidays in Germany
every weekday at 09:00, except public holidays in DE = every weekday except federal holidays in Germany
every weekday at 09:00, except public holidays in DE = weekdays except at holidays in Germany
every day at 09:00, except public holidays in GB and public holidays in US = daily except US holidays and UK holidays
every day at 09:00 (Asia/Shanghai) = every day at 9 Beijing time | 北京时间每天九点 | daily 9am asia/shanghai
every day at 09:00 (Asia/Tokyo) = 0 9 * * * Asia/Tokyo | 0 0 9 * * * (Asia/Tokyo)
every day at 09:00 (UTC+05:30) = daily at 9am UTC+5:30
*/7 9-17 * * * = */7 9-17 * * *
RRULE:FREQ=YEARLY;BYYEARDAY=100 = FREQ=YEARLY;BYYEARDAY=100
""")

REFUSED = table("""
"blursday" was not understood = 5pm blursday
was not understood = buy milk | in -5 minutes | tomorrow at | 农历八月十五 | 两三天后 | FREQ=DAILY;COLOUR=RED
was not understood = daily except school holidays in Germany
is vague = soon | later | next week | March | this weekend | in a few days | twice a day | 改天 | 下周 | the day after
is vague = every day except holidays | until Friday | every month on Monday
is in the past = yesterday | 2 hours ago | today at 8 | last Friday | Jan 13 at 9am | 2020-05-01 | 昨天 | 这周一
is in the past = in 0 minutes | every day until yesterday | this morning at 7
is impossible = February 30 | every Feb 30 | 25:00 | 13am | 7:75 | Monday 15 January 2027 | 2月30号 | the 32nd
is impossible = tomorrow morning at 7pm | every 0 days | in 99999999999 years
is ambiguous = 3/4 | 5pm CST | Monday and Tuesday | today tomorrow | every third Tuesday | 1h30 | tomorrow in 2 hours
is ambiguous = every day except Sundays in August | every March 1 and June 15 | 每周一隔周二
is not one series = every Monday at 9 and Friday at 5 | weekdays at 7 and weekends at 9
never fires = FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30 | every Monday except Mondays | FREQ=MONTHLY;BYDAY=MO;BYSETPOS=9
can fire = 0 0 30 2 * | 61 * * * *
once a minute = every 30 seconds | every second | * * * * * * | FREQ=SECONDLY | 每10秒
is vague = tomorrow at dinner | the Friday after 5pm | 第三天
over 100 years = every Feb 29 1000 times | every 3660 days 1000 times
too long to describe = daily but 1-2 sep, 3-4 sep, 5-6 sep, 7-8 sep, 1-2 dec, 3-4 dec
cannot keep = every hour except at noon
""")
