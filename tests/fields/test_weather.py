from datetime import date

import numpy as np
import openpyxl
import pytest
from builders.spectra import as_workbook, save
from leafcube.core.errors import LeafcubeError
from leafcube.core.fields.evapotranspiration import Station, daily_eto
from leafcube.core.fields.weather import Period, read_weather

BRUSSELS = Station(50.8, 100.0)
ALL = Period()
WEEK = [(12 + day % 3, 22 + day) for day in range(7)]


@pytest.fixture
def eto(tmp_path):
    def compute(text, station=BRUSSELS, period=ALL):
        (tmp_path / "weather.csv").write_text(text, encoding="utf-8")
        return daily_eto(read_weather(tmp_path / "weather.csv", period), station, None)

    return compute


def week(spell=str, days=range(7), first=3):
    rows = (f"{spell(date(2023, 7, first + day))};{WEEK[day][0]};{WEEK[day][1]}" for day in days)
    return "\n".join(["date;tmin;tmax", *rows])


def hargreaves(day_of_year, t_min, t_max, latitude=50.8):
    """FAO-56's equations 21 to 25 and 52."""
    phi, turn = np.radians(latitude), 2 * np.pi * day_of_year / 365
    delta = 0.409 * np.sin(turn - 1.39)
    omega = np.arccos(-np.tan(phi) * np.tan(delta))
    path = omega * np.sin(phi) * np.sin(delta) + np.cos(phi) * np.cos(delta) * np.sin(omega)
    top_mm = 0.408 * 24 * 60 / np.pi * 0.082 * (1 + 0.033 * np.cos(turn)) * path
    return 0.0023 * ((t_min + t_max) / 2 + 17.8) * (t_max - t_min) ** 0.5 * top_mm


WEEK_MM = [hargreaves(184 + day, *WEEK[day]) for day in range(7)]


@pytest.mark.parametrize(
    "table",
    [
        "date,tmin,tmax,ea,rs,u10\n2023-07-06,12.3,21.5,1.409,22.07,2.78",
        "date,tmin_c,tmax_c,ea_kpa,rs_mj_m2,wind_2m_ms\n2023-07-06,12.3,21.5,1.409,22.07,2.078",
        "DOY,T_MIN,T_MAX,RHmin,RHmax,Sunshine (h),Wind at 10 m (km/h)\n187,12.3,21.5,63,84,9.25,10",
        "Datum;Min Temp (°C);Max Temp (°C);Vapour pressure (hPa);Solar radiation (W/m²);Wind (m/s)"
        "\n06.07.2023;12,3;21,5;14,09;255,4;2,078",
        "Date,Low (F),High (F),Dew Point (F),Solar Rad (Ly/day),Avg Wind Speed (mph),Wind Dir"
        '\n"Jul 6, 2023",54.14,70.7,53.7,527.1,4.648,270',
        "YEAR,MO,DY,T2M,T2M_MAX,T2M_MIN,T2MDEW,ALLSKY_SFC_SW_DWN,WS10M,WS10M_MAX,PRECTOTCORR"
        "\n2023,7,6,17,21.5,12.3,12.07,22.07,2.78,9,0",
        "time,temperature_2m_max (°C),temperature_2m_min (°C),apparent_temperature_max (°C),"
        "shortwave_radiation_sum (MJ/m²),wind_speed_10m_mean (km/h),dew_point_2m_mean (°C)"
        "\n2023-07-06,21.5,12.3,25,22.07,10,12.07",
        "date,MinTemp,MaxTemp,rh_min,rh_max,radiation [kWh/m2],wind run (km/day)"
        "\n45113,12.3,21.5,0.63,0.84,6.13,179.5",
        "Time,Date,Tmin,Tmax,P (kPa),Rain,Ea,Sunshine (hr),wind_km_hr_10m"
        "\n09:00,6-Jul-2023,12.3,21.5,100.1,0,1.409,9.25,10",
        "day,mintempF,maxtempF,vp_kPa,srad,WindSpeed_ms,wind_height_m"
        "\n2023-07-06,54.14,70.7,1.409,22.07,2.78,10",
        "year,yday,dayl (s),srad (W/m^2),Tmáx (deg c),Tmín (deg c),vp (Pa),u2"
        "\n2023,187,57960,380.8,21.5,12.3,1409,2.078",
        "Date,Temperature (°C),,RH (%),,ETa,Rs,u2\n,Min,Max,Min,Max,,,"
        "\n2023-07-06,12.3,21.5,63,84,1,22.07,2.078",
        "TOA5,Station\nTIMESTAMP,AirTC_Min,AirTC_Max,VP,WS_Avg,Slr_Tot"
        "\nTS,Deg C,Deg C,kPa,meters/second,MJ/m^2\n,Min,Max,Avg,Avg,Tot"
        "\n2023-07-06 00:00:00,12.3,21.5,1.409,2.078,22.07",
        "ALLSKY_SFC_SW_DWN  Irradiance (kW-hr/m^2/day)\n-END HEADER-"
        "\nYEAR,DOY,T2M_MIN,T2M_MAX,T2MDEW,WS2M,ALLSKY_SFC_SW_DWN\n2023,187,12.3,21.5,12.07,2.078,6.13",
        "date,tmin,tmax,RH I,RH II,rs,u2,ET actual\n2023年7月6日,12.3,21.5,84,57.1,22.07,2.078,1",
        "date,tmin,tmax,ea,dew,rs,u2\n2023-07-06,12.3,21.5,-99.9,12.07,22.07,2.078",
        "date,tmin,tmax,ea,rs,wind\n,°F,°F,hPa,W/m2,km/h\n20230706,54.14,70.7,14.09,255.4,7.48",
    ],
)
def test_fao_56s_worked_day_however_it_is_written(eto, table):
    found = eto(table)
    assert found.methods == ("Penman-Monteith",)
    assert found.eto_mm == pytest.approx([3.88], abs=0.01)


def test_the_station_may_be_in_the_table_or_given(eto):
    table = (
        "date,tmin,tmax,ea,rs,wind,lat,elev (ft)\n2023-07-06,12.3,21.5,1.409,22.07,2.78,50.8,328"
    )
    assert eto(table, Station(wind_height_m=10)).eto_mm == pytest.approx([3.88], abs=0.005)
    with pytest.raises(LeafcubeError, match="--latitude"):
        eto(week(), Station())


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%y", "%d-%b-%y"),
        *("%Y%m%d", "%Y/%m/%d", "%B %d, %Y", "%a %d %b %Y", "%Y-%m-%dT00:00:00Z", "%d %b"),
        *("%m/%d/%Y 12:00 AM", "%y-%m-%d", "%d-%m-%Y"),
    ],
)
def test_temperatures_alone_give_hargreaves_for_any_spelling_of_dates(eto, spelling):
    found = eto(week(lambda day: day.strftime(spelling)))
    assert set(found.methods) == {"Hargreaves"}
    assert found.eto_mm == pytest.approx(WEEK_MM, rel=1e-3)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Day", "T min", "T max"])
    for day, temperatures in enumerate(WEEK):
        book.active.append([date(2023, 7, 3 + day), *temperatures])
    book.save(tmp_path / "weather.xlsx")
    found = daily_eto(read_weather(tmp_path / "weather.xlsx", ALL), BRUSSELS, None)
    assert found.eto_mm == pytest.approx(WEEK_MM, rel=1e-3)


def test_order_repeats_gaps_and_periods(eto):
    found = eto(week(days=[6, 0, 1, 1, 2, 4, 5]))
    bridged = [*WEEK_MM[:3], (WEEK_MM[2] + WEEK_MM[4]) / 2, *WEEK_MM[4:]]
    assert found.eto_mm == pytest.approx(bridged, rel=1e-3)
    assert "2023-07-06" in found.notes[0]
    assert eto(week(), period=Period(days=2)).eto_mm == pytest.approx(WEEK_MM[5:], rel=1e-3)
    chosen = Period(date(2023, 7, 4), days=3)
    assert eto(week(), period=chosen).eto_mm == pytest.approx(WEEK_MM[1:4], rel=1e-3)
    with pytest.raises(LeafcubeError, match="runs from 2023-07-03 to 2023-07-09"):
        eto(week(), period=Period(days=8))


@pytest.mark.parametrize(
    ("heading", "spelling"), [("doy", "%j"), ("date", "%d %b"), ("month,day", "%m,%d")]
)
def test_days_can_be_chosen_from_a_table_without_years(eto, heading, spelling):
    rows = (f"{date(2024, 7, day):{spelling}},{day}" for day in range(1, 8))
    chosen = Period(date(2024, 7, 3), date(2024, 7, 4))
    assert eto("\n".join([f"{heading},eto", *rows]), period=chosen).eto_mm.tolist() == [3, 4]


@pytest.mark.parametrize("other", ["In Hum", "Indoor humidity (%)", "Humidex"])
def test_only_the_outdoor_airs_humidity_counts(eto, other):
    table = f"date,tmin,tmax,{other},Out Hum,rs,u2\n2023-07-06,12.3,21.5,30,70.55,22.07,2.078"
    assert eto(table).eto_mm == pytest.approx([3.88], abs=0.01)


def five_days(header, usual, third, month=7):
    rows = (f"2023-{month:02}-0{day},{third if day == 3 else usual}" for day in range(1, 6))
    return "\n".join([f"date,{header}", *rows])


SUMMER = ("tmin,tmax,rh,rs,wind", "15,28,50,24,2.5")


@pytest.mark.parametrize(
    ("header", "usual", "logged", "blank"),
    [
        (*SUMMER, "0,0,0,0,0", ",,,,"),
        (*SUMMER, "0,0,50,24,2.5", ",,50,24,2.5"),
        (*SUMMER, "0,28,50,24,2.5", ",28,50,24,2.5"),
        (*SUMMER, "15,28,0,24,2.5", "15,28,,24,2.5"),
        (*SUMMER, "15,28,50,0,0", "15,28,50,,"),
        (*SUMMER, "-99,9999,999,9999,99.9", ",,,,"),
        ("tmin,tmax,rh,rs,wind,wind height", "-2,3,90,15,1,10", "0,0,0,0,0,0", ",,,,,"),
        ("tmin,tmax,RH I,RH II", "15,28,80,40", "15,28,80,0", "15,28,,"),
        ("tmin,tmax,rh", "15,28,0.5", "15,28,9999", "15,28,"),
        ("tmin (F),tmax (F)", "60,85", "0,0", ","),
        ("tmin,tmax", "4,11", "0,0", ","),
        ("eto", "5", "0", ""),
    ],
)
def test_a_loggers_zeros_and_codes_are_missing_values(eto, header, usual, logged, blank):
    found, right = (eto(five_days(header, usual, third)) for third in (logged, blank))
    assert found.eto_mm == pytest.approx(right.eto_mm)
    assert found.methods == right.methods


def test_a_sensor_that_is_stuck_at_zero_is_left_out_and_named(eto, tmp_path):
    right = eto(five_days("tmin,tmax,wind", "15,28,2", "15,28,2"))
    found = eto(five_days(SUMMER[0], "15,28,0,0,2", "15,28,0,0,2"))
    assert found.eto_mm == pytest.approx(right.eto_mm)
    assert '0 under "rh", "rs" was read' in read_weather(tmp_path / "weather.csv", ALL).notes[-1]
    with pytest.raises(LeafcubeError, match=r'too many days.*0 under "tmin"'):
        eto(five_days(SUMMER[0], "0,0,0,0,0", SUMMER[1]))


@pytest.mark.parametrize(
    ("header", "usual", "third"),
    [
        ("tmin,tmax,rh,sunshine,wind,rain", "-3,2,90,1,1,2", "0,0,99,0,0,0"),
        ("tmin,tmax,dew,rs (MJ/m2)", "-8,-1,-9,0.4", "-5,0,0,0"),
        ("tmin,tmax", "-2,3", "0,0"),
        ("tmin,tmax", "7,16", "0,12"),
        ("eto (mm)", "0.4", "0"),
    ],
)
def test_a_winter_days_zeros_are_weather(tmp_path, header, usual, third):
    weather = read_weather(save(tmp_path / "w.csv", five_days(header, usual, third, 1)), ALL)
    read = [weather.values[key][2] for key in weather.columns]
    assert read == [float(cell) for cell in third.split(",")]


def test_the_tables_own_eto_comes_first(eto):
    found = eto("date,ET0 (in),tmin,tmax\n2023-07-03,0.2,1,2\n2023-07-04,,13,23")
    assert found.eto_mm == pytest.approx([5.08, WEEK_MM[1]], rel=1e-3)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("date,tmin,tmax\n06/07/2023,12,22", "ambiguous.*07 June 2023 or 06 July 2023"),
        ("date,tmin,tmax\n13/07/2023,12,22\n07/14/2023,12,22", "not written like the others"),
        ("date,tmin,tmax\n2023-02-30,12,22", 'line 2: "2023-02-30" is not a date'),
        ("tmin,tmax\n12,22", "no column of dates"),
        ("date,temp\n2023-07-06,17", "lowest and highest temperature"),
        ("date,tmin,tmax\n2023-07-06,54,71", r'"tmin \(°F\)"'),
        ("date,tmin,tmax\n2023-03-06,36,52", r"unusually high.*°F"),
        ("date,tmin,tmax\n2023-07-06,22,12", "above the day's highest"),
        ("date,tmin,tmax,rs\n2023-07-06,12,22,255", r'"rs \(W/m²\)"'),
        ("date,tmin,tmax,rs\n2023-07-06,12,22,6.1", "deep overcast"),
        ("date,tmin,tmax,wind\n2023-07-06,12,22,10", r'"wind \(km/h\)"'),
        ("date,tmin,tmax,wind (ft/s)\n2023-07-06,12,22,3", 'the unit "ft/s"'),
        ("date,eto\n2023-07-06,0.21", r'"eto \(in\)"'),
        ("date,tmin,tmax\n2023-01-06,24,38", "in winter.*°F"),
        ("date,tmin (F),tmax (F),wind\n2023-07-06,54,71,4", "not metric.*mph"),
        ("date,tmin,tmax,ea\n2023-07-06,12,22,14", "hPa"),
        ("date,tmin,tmax\n2023-07-06,12,22\n2023-07-06,12,25", "lines 2 and 3.*listed twice"),
        ("date,tmin,tmax\n2023-07-06,12,22\n2023-07-16,12,25", "no weather for 2023-07-07"),
        ("date,tmin,tmax\n2023-07-06,12 C,22 C", "not a plain number"),
        ("date,tmin,tmax,Max temp\n2023-07-06,12,22,23", 'both "tmax" and "Max temp"'),
    ],
)
def test_a_doubtful_table_is_a_message(eto, table, message):
    with pytest.raises(LeafcubeError, match=message):
        eto(table)


def test_the_elevation_may_stand_in_a_title(eto):
    table = "date,tmin,tmax,ea,rs,u2\n2023-07-06,12.3,21.5,1.409,22.07,2.078"
    titled = eto(f"Elevation for a 0.5 degree cell = 2500 meters\n{table}", Station(50.8))
    assert titled.eto_mm == eto(table, Station(50.8, 2500)).eto_mm != eto(table).eto_mm


def test_of_a_workbook_the_worksheet_with_the_weather_is_read(tmp_path):
    july, june = ([["date", "eto"], [date(2023, month, 3), month]] for month in (7, 6))
    path = save(tmp_path / "w.xlsx", as_workbook(kit=[["a", "b", "c"]] * 9, July=july, June=june))
    assert read_weather(path, Period(date(2023, 6, 3))).values["eto"] == [6]
    assert read_weather(tmp_path / "w.xlsx|layername=July", ALL).values["eto"] == [7]
    with pytest.raises(LeafcubeError, match="several worksheets: July, June"):
        read_weather(path, ALL)


def test_a_stations_own_row_above_the_days_is_passed_over(eto):
    station = "latitude;longitude;elevation;timezone\n50.8;4.3;100;GMT\n\n"
    assert eto(station + week().replace("date", "time")).eto_mm == pytest.approx(WEEK_MM, rel=0.01)


def test_hourly_rows_are_named_as_such(eto):
    rows = "".join(f"2023-07-06 {hour:02d}:00,0.2\n" for hour in range(24))
    with pytest.raises(LeafcubeError, match="several rows for each day"):
        eto("time,eto\n" + rows)
