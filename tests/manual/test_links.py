"""Every link, anchor and picture of the manual leads somewhere, and everything in docs/ is linked."""
import csv
import re
import unittest

from pages import PAGES, ROOT, prose_of


def links_in(page):
    """Each as a file and an anchor. Addresses on the web are not followed."""
    prose = re.sub(r"`[^`]*`", "", prose_of(page.read_text()))
    for target in re.findall(r"\]\(([^)]*)\)", prose):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors_in(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class LinksTest(unittest.TestCase):
    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for file, anchor in links_in(page):
                with self.subTest(page.name, file=file.name, anchor=anchor):
                    self.assertTrue(file.is_relative_to(ROOT) and file.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_in(file))

    def test_the_readme_links_to_every_page(self):
        self.assertEqual(set(PAGES[1:]) - {file for file, _ in links_in(PAGES[0])}, set())

    def test_every_picture_and_table_is_used(self):
        linked = {file for page in PAGES for file, _ in links_in(page)}
        self.assertEqual({*ROOT.glob("docs/images/*"), *ROOT.glob("docs/data/*")} - linked, set())

    def test_pictures_and_tables_are_well_formed(self):
        for picture in ROOT.glob("docs/images/*"):
            with self.subTest(picture.name):
                self.assertTrue(picture.read_bytes().startswith({".png": b"\x89PNG", ".svg": b"<svg"}[picture.suffix]))
        for table in ROOT.glob("docs/data/*"):
            with self.subTest(table.name):
                header, *rows = csv.reader(table.read_text().splitlines())
                self.assertEqual({len(row) for row in rows}, {len(header)})

    def test_the_code_names_only_files_that_exist(self):
        folders = [ROOT / name for name in ("app", "core", "docs/examples", "resources", "tests", "ui")]
        for source in (file for folder in folders for file in folder.rglob("*")
                       if file.suffix in (".cpp", ".h", ".py", ".textproto")):
            for name in re.findall(r"(?<![\w/])docs/[\w/-]+\.(?:md|csv)", source.read_text()):
                with self.subTest(source.name, name=name):
                    self.assertTrue((ROOT / name).exists())


if __name__ == "__main__":
    unittest.main()
