from bot.simulator.model.replies import call
from tests.support.cast import finding
from tests.support.visitor import password_in

TOKEN = "ghp_" + "a1B2" * 9
MARKUP = '"><img src=/planted><script>alert(1)</script>{{7*7}}'
HOSTILE = f"{MARKUP} \u202e {TOKEN}"


def test_a_person_on_a_phone_or_at_a_desk_sees_hostile_text_as_text(world, cast, open_browser):
    body = f"[a link](/planted) ![](/planted) `{HOSTILE}` {'long' * 200}"
    cast.sizer.says("questions", summary=HOSTILE, questions=[HOSTILE])
    world.feature(HOSTILE)
    cast.critic.then(call("read_file", path=HOSTILE)).rejects(finding(HOSTILE, body=body))
    cast.reviewer.approves()
    world.pull_request(title=f"{HOSTILE} {'wide' * 30}")
    page, complaints = open_browser().new_page(), []
    page.on("console", lambda message: complaints.append(message.text))

    page.goto(f"{world.server.url}/summary?days=7")
    page.get_by_label("Password").fill(password_in(world))
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url("**/summary?days=7")
    assert page.get_by_role("img", name="Spend by day").is_visible()
    assert page.evaluate("document.cookie") == ""
    page.get_by_role("button", name="Pause all").click()
    page.get_by_role("link", name="Runs").click()
    runs = [link.get_attribute("href") for link in page.locator("h3 a").all()]
    assert len(runs) == 2

    for path in ("/summary", "/", *runs):
        page.goto(world.server.url + path)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert "All work is paused" in page.get_by_role("status").inner_text()
        assert page.locator("script, [src*=planted], [href*=planted]").count() == 0
        assert path == "/summary" or MARKUP in page.inner_text("main")
        assert TOKEN not in page.content()
        assert "\u202e" not in page.content()
        for width in (320, 700, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path

    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    page.get_by_role("button", name="Resume").click()
    page.get_by_role("button", name="Pause all").wait_for()
    page.get_by_role("button", name="Log out").click()
    page.wait_for_url("**/login")
    assert complaints == []  # such as of something that the policy blocked
