import pytest

from pickytui.rules.actions import action_in_url, is_login_url, text_acts

SITE = "https://site.test"
ACTING = """
/logout /accounts/logout/ /users/sign_out /Account/LogOff /auth/log-out?next=/ /session/destroy /index.php?logout=1
/index.php?title=Special:UserLogout /ucp.php?mode=logout&sid=1 /login.php?action=logout /logout.html
/posts/7/delete /posts/7/edit /comments/approve/12 /cart/remove?item=3 /admin/deleteUser.do?id=4 /delete.php?id=4
/t/9/upvote /vote?id=7&how=up /newsletter/unsubscribe?u=5 /notifications/mark-all-read /issues/4/close
/comment.php?action=trashcomment&c=4 /page?do=edit /index.php?title=Tea&action=rollback /x?cmd=purge /x?bulk_action=spam
/index.php?task=article.unpublish&id=3 /list?delete=4 /shop?add-to-cart=12 /x?id=3&_wpnonce=ab12cd34ef
/x?csrf_token=abcdef12
/admin/post-new.php /x?action=add&id=3 /blog/12/delete /wiki/Tea?action=edit&section=2 /wiki/Special:Block/Bob
/delete_product/5 /deleteCustomer.php?id=5 /x?del_id=5 /x?action=deleteproduct /x?page=delete&id=5 /?q=user/logout
/user/delete.html?id=5 /Products/Delete/blue-shoe /logout;jsessionid=1 /j_security_logout /orders/7/refund
/cart/add/blue-shoe /x?__RequestVerificationToken=abcdef12 /wiki/Tea/edit /watch?topic=7
"""
READING = """
/ /blog/how-to-delete-a-branch /docs/edit-distance /docs/delete /docs/commands/remove.html /wiki/Vote /wiki/Delete_key
/editorial /editors/7 /credits /report /install /news/2024/vote-counts-are-in /search?q=delete
/tag/edit /x?action=view&id=3
/index.php?title=Tea&action=history /docs/logout.html /stopwatch /products/12 /x?page_token=abcdef12
/x?sort=edit /likes/7
/new /whats-new.php /addons/7 /man/kill /subscribe
/hc/articles/123-delete-account /faq/cancel-order /hr/leave/policy /projects/5/report /run/42 /3/install /users/mark/42
/posts/12/markdown /topic/lockdown/12 /2024/05/update /page?next=/posts/7/delete
/watch?v=123 /time/report?query_id=7 /docs/api/users/delete /blocks/7 /topics/5/last-edit-wins
"""


@pytest.mark.parametrize("target", ACTING.split())
def test_an_address_that_acts_is_known(target):
    assert action_in_url(SITE + target)


@pytest.mark.parametrize("target", READING.split())
def test_a_page_about_acting_is_a_page(target):
    assert action_in_url(SITE + target) is None


def test_a_token_is_only_the_ticket_of_an_embedded_file():
    assert action_in_url(SITE + "/photo?token=abcdef12", is_embedded=True) is None


def test_a_links_text_acts_if_it_is_a_command():
    acting = [
        "Log out",
        " Sign\nout ",
        "Delete",
        "Delete this comment",
        "Mark all as read",
        "Abmelden",
        "削除",
        "[edit]",
    ]
    acting += ["Delete product", "Log out ann", "Yes, delete it", "Kommentar löschen"]
    reading = ["Why we delete logs", "Edit distance", "Editors", "Report", "Install", "Open", "", "Vote counts are in"]
    assert [text for text in acting + reading if text_acts(text, SITE + "/x?n=7")] == acting
    assert not text_acts("Vote", SITE + "/wiki/Vote")


def test_a_login_page_is_known_by_its_address():
    logins = [
        "/login",
        "/users/sign_in",
        "/wp-login.php?to=/",
        "/index.php?title=Special:UserLogin",
        "/doku.php?do=login",
    ]
    others = ["/blog/why-login-forms-are-so-hard", "/page?next=/login", "/cataloging", "/design-input"]
    assert [target for target in logins + others if is_login_url(SITE + target)] == logins
