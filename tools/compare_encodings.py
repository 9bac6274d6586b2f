"""How often each detector gives the right letters for a short manifest in a Windows code page.

pip install charset-normalizer chardetng-py faust-cchardet && python -m tools.compare_encodings

The words are model-written. `--develop` uses those before each "#", on which the reader's weights
were chosen. The manual reports on those after it.
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from lvqstream.errors import LvqstreamError
from lvqstream.sources.tables.table import read_table
from tools.markdown import print_table

MANIFESTS = 60  # for each language
HEADERS = ("file,label,speed,group,notes", "Filename,Class,Speed (km/h),Tyre set,Comment")
NAMES = ("rec_{:03}.wav", "ZOOM{:04}.WAV", "D:\\Data\\2025-06-14\\front_left\\run{}.wav", "{}.m4a")
# Code page, then each language's labels and notes.
WORDS = {
    "cp1252": [
        (
            "neu|abgefahren|mäßig|verschlissen|Sägezahn|beschädigt|halb abgenützt|gebraucht"
            "#fabrikneu|dünn|grenzwertig|überaltert",
            "Landstraße|Nässe|München|Prüfstand|20 °C|Schlaglöcher|Böen|Außenspur"
            "#trocken, kühl|Brücke|Höhe 400 m|Geräusch vorn",
        ),
        (
            "neuf|usé|très usé|mi-usé|abîmé|à changer|dégradé|rodé#récent|élimé|à moitié|déformé",
            "chaussée mouillée|été|enrobé|pavés|forêt|côte|arrière gauche|Besançon"
            "#départementale|gravillons|pluie légère|montée",
        ),
        (
            "nuevo|desgastado|dañado|medio uso|límite|crítico|a mitad|pequeño desgaste"
            "#semigastado|en el mínimo|óptimo|añejo",
            "autovía|montaña|hormigón|presión baja|Logroño|vehículo 2|mañana|pista nº 3"
            "#travesía|adoquín|A Coruña|después de llover",
        ),
        (
            "novo|gasto|meia-vida|médio|péssimo|não usado|careca|aceitável"
            "#semi-novo|no mínimo|ótimo|não conforme",
            "São Paulo|calçada|pressão baixa|betão|manhã|veículo 1|chão molhado|direção"
            "#paralelepípedo|Guimarães|trânsito|região sul",
        ),
        (
            "nuovo|usurato|a metà|metà vita|più usurato|già usato|liscio|così così"
            "#quasi nuovo|è da cambiare|qualità scarsa|consumato",
            "città|velocità costante|pavé|umidità|lunedì|Forlì|è bagnato|3ª prova"
            "#viabilità|giovedì|Cantù|però piove",
        ),
        (
            "ny|sliten|halvsliten|dålig|använd|utnött|nästan ny|hälften"
            "#fräsch|måttlig|skadad|för gammal",
            "våt väg|snö|motorväg|Göteborg|höger fram|vänster bak|grusväg|blåsigt"
            "#blöt asfalt|Umeå|förare 2|uppför",
        ),
        (
            "ny|slidt|dårlig|næsten ny|ødelagt|tilkørt|nedslidt|på grænsen"
            "#brugt|tåleligt|udtjent|mønster væk",
            "våd vej|tør|højre for|blæst|København|sommerdæk|Århus|brosten"
            "#motorvej|vinterføre|Ålborg|støj bag",
        ),
        (
            "uusi|kulunut|käytetty|hyvä|välttävä|erittäin kulunut|sileä|tyydyttävä"
            "#ehjä|keskimääräinen|hylätty|loppu",
            "märkä tie|jää|kesä|Jyväskylä|yö|päällyste|räntä|lämmin#sora|lähiö|Hämeenlinna|pöly",
        ),
        (
            "new|worn|half–worn|50 % ±5|new – run in|½ worn|“bald”|worn – inner edge"
            "#good|¾ tread|‘as new’|worn—replace",
            "20°C|µ = 0.8|driver’s side|2 m/s²|205×55|£80 tyre|wet…|Ø 632"
            "#12° camber|±2 km/h|O’Hare loop|€ spec",
        ),
    ],
    "cp1250": [
        (
            "nowa|zużyta|częściowo zużyta|łysa|średnia|używana|zły stan|półzużyta"
            "#dobra|wytarta bieżnia|uszkodzona część|połowa",
            "śnieg|Łódź|mżawka|lewy przód|prawy tył|nawierzchnia gładka|Gdańsk|ciśnienie"
            "#kostka|zakręt|Poznań|słońce",
        ),
        (
            "nová|ojetá|částečně ojetá|opotřebená|poškozená|téměř nová|střední|použitá"
            "#zánovní|sjetá|vyhovující|špatná",
            "dálnice|déšť|město|levá přední|dlažba|Plzeň|sníh|štěrk"
            "#okreska|mokrý beton|zatáčka|Třebíč",
        ),
        (
            "új|kopott|félig kopott|erősen kopott|használt|sérült|megfelelő|elöregedő"
            "#jó|közepes|cserélendő|újszerű",
            "eső|autópálya|Győr|bal első|jobb hátsó|száraz|hűvös|macskakő"
            "#nedves út|város|Pécs|délelőtt",
        ),
        (
            "nova|istrošena|oštećena|rabljena|ćelava|djelomično|loša|odlična"
            "#polovična|izlizana|još dobra|napuknuća",
            "kiša|šljunak|Varaždin|stražnja|noć|vlažno|Đakovo|poledica"
            "#autocesta|sunčano|Šibenik|lijevi kotač",
        ),
        (
            "nouă|uzată|parţial uzată|tocită|bună|la jumătate|folosită|deteriorată"
            "#medie|foarte uzată|crăpată|ca nouă",
            "autostradă|oraş|zăpadă|faţă stânga|Braşov|pietriş|vânt|şosea udă"
            "#ploaie măruntă|Iaşi|pantă|dimineaţa",
        ),
    ],
    "cp1251": [
        (
            "новая|изношенная|средний износ|лысая|б/у|износ|норма|повреждена"
            "#хорошая|стёртая|половина|брак",
            "асфальт|дождь|трасса М4|левое переднее|снег|город|сухо|Тольятти"
            "#гравий|зима|Казань|заднее правое",
        ),
        (
            "нова|зношена|напівзношена|вживана|пошкоджена|добра|знос|критична"
            "#середня|стерта|придатна|заміна",
            "дощ|Київ|бруківка|ліве переднє|сніг|місто|траса|ґрунт"
            "#шосе|Львів|вологість|заднє праве",
        ),
    ],
    "gbk": [
        (
            "新|磨损|半磨损|旧|新胎|严重磨损|正常|轻微磨损#全新|中度磨损|报废|良好",
            "沥青|雨天|高速公路|左前|右后轮|水泥路|上海|干燥#隧道|夜间|碎石路|北京",
        )
    ],
    "cp932": [
        (
            "新品|摩耗|半摩耗|中古|要交換|すり減り|正常|五分山#未使用|偏摩耗|良好|限界",
            "アスファルト|雨|高速道路|左前|右後輪|乾燥|テストコース|名古屋"
            "#首都高|夜間|トンネル|砂利道",
        )
    ],
}


def manifests(page: str, part: int) -> Iterator[str]:
    """Manifests of 2 to 200 rows and two or three labels. Half of them have a column of notes."""
    rng = random.Random(f"{page} {part}")
    for language in WORDS[page]:
        labels, notes = (words.split("#")[part].split("|") for words in language)
        made = 0
        while made < MANIFESTS:
            classes, width = rng.sample(labels, rng.choice([2, 3])), rng.choice([4, 5])
            rows, name = [rng.choice(HEADERS).split(",")], rng.choice(NAMES)
            for n in range(rng.choice([2, 4, 8, 16, 40, 200])):
                speed, label = str(rng.randrange(30, 130)), classes[n % len(classes)]
                rows.append([name.format(n), label, speed, f"set{n // 2}", rng.choice(notes)])
            delimiter = rng.choice(",;")
            text = "".join(delimiter.join(row[:width]) + "\r\n" for row in rows)
            if not text.isascii():
                made += 1
                yield text


def detectors(scratch: Path) -> dict[str, Callable[[bytes], str | None]]:
    """Each names the encoding of some bytes, or refuses with None."""
    import cchardet
    import chardet
    import chardetng_py
    import charset_normalizer

    def ours(data: bytes) -> str | None:
        (scratch / "table.csv").write_bytes(data)
        try:
            return read_table(scratch / "table.csv", len, 1 << 20).encoding
        except LvqstreamError:
            return None

    def normalizer(data: bytes) -> str | None:
        match = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", *WORDS]).best()
        return match.encoding if match else None

    return {
        "lvqstream": ours,
        "Always Windows-1252": lambda data: "cp1252",
        "charset-normalizer, given these code pages": normalizer,
        "chardet's first choice": lambda data: chardet.detect(data)["encoding"],
        "chardetng": chardetng_py.detect,
        "uchardet": lambda data: cchardet.detect(data)["encoding"],
    }


def score(detect: Callable[[bytes], str | None], page: str, part: int) -> str:
    counts: Counter[str] = Counter()
    for text in manifests(page, part):
        data = text.encode(page)
        try:
            encoding = detect(data)
            read = encoding and data.decode(encoding)
        except (UnicodeError, LookupError):
            read = None
        counts["refused" if read is None else "right" if read == text else "wrong"] += 1
    return f"{counts['right']} / {counts['refused']} / {counts['wrong']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--develop", action="store_true")
    part = 0 if parser.parse_args().develop else 1
    with tempfile.TemporaryDirectory() as scratch:
        rows = [
            [name, *(score(detect, page, part) for page in WORDS)]
            for name, detect in detectors(Path(scratch)).items()
        ]
    print_table("Right / refused / wrong", ["Detector", *WORDS], rows)


if __name__ == "__main__":
    main()
