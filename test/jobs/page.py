"""Looks at the page of ring.test's job."""

from browser import Browser

with Browser() as page:
    page.open("ring.html", "timeline")
    page.click("button", "Whole run")
    assert page.all("canvas")[0].get_attribute("data-messages") == "40"
    page.resize(1400, 600)
    page.filter_by("rank", "rank 2")
    assert page.all(".tracks")[0].get_property("scrollTop") > 0
    page.press("3")
    assert "30" in page.texts("tbody tr:first-child td")
    page.click("/#filter")
    page.press("7")
    ranks, lines, matrix, collectives = (table.text for table in page.all(".job"))
    assert len(ranks.split("\n")) == 5 and "MPI_Allreduce" in lines
    assert "rank 3 160 B . . ." in matrix
    assert "rank 3 40 B 40 B 40 B ." in collectives
