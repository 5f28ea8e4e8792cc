package dev.tarn.browser;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.SameSiteAttribute;
import dev.tarn.access.identity.FakeIssuer;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestServer;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What people do in the console, in a real browser. */
@Tag("browser")
class ConsoleIT {
  private final TestServer server = TestServer.shared();

  /** Uses a link or a button as someone without a mouse does. */
  private static void enter(Chromium browser, Locator element) {
    browser.tabTo(element);
    browser.page.keyboard().press("Enter");
  }

  private static void type(Chromium browser, String field, String text) {
    browser.tabTo(browser.page.locator("main [name=" + field + "]"));
    browser.page.keyboard().type(text);
  }

  @Test
  void fromSignInToUndropByKeyboardAlone() {
    String bucket = Deployment.newBucket();
    Deployment.Account reader = server.newAccount();
    Lake lake = new Lake(server, bucket, "gs://" + bucket, server.token());
    try (Chromium browser = new Chromium(server)) {
      browser.open("/");
      type(browser, "secret", server.token() + "\n");

      enter(browser, browser.link("New catalog"));
      type(browser, "id", bucket);
      type(browser, "project", "p\n");
      assertThat(browser.main()).containsText("This catalog is empty");

      enter(browser, browser.link("New namespace"));
      type(browser, "name", "ns");
      type(browser, "location", "gs://" + bucket + "/chosen\n");
      assertThat(browser.main()).containsText("No tables yet");

      Lake.append(lake.newTable("orders"));
      lake.as(reader.secret()).load("orders").refused(404);
      enter(browser, browser.link("Access"));
      type(browser, "member", reader.member() + "\n");
      assertThat(browser.main()).containsText("The role is granted");
      assertThat(lake.as(reader.secret()).load("orders").ok().at("/metadata/location"))
          .startsWith("gs://" + bucket + "/chosen/");

      enter(browser, browser.link("Contents"));
      enter(browser, browser.link("orders"));
      assertThat(browser.main()).containsText("id long");

      enter(browser, browser.link("History"));
      enter(browser, browser.button("Roll back to version 1…"));
      enter(browser, browser.button("Roll back"));
      assertThat(browser.main()).containsText("Rolled back");
      assertThat(lake.load("orders").json().at("/metadata/refs")).isEmpty();

      lake.api().delete(Lake.TABLES + "/orders").ok();
      enter(browser, browser.link(bucket));
      enter(browser, browser.link("Dropped"));
      enter(browser, browser.button("Restore ns.orders"));
      assertThat(browser.page.locator("h1")).hasText("orders");
      lake.load("orders").ok();

      enter(browser, browser.button("Sign out"));
      assertThat(browser.page.locator("h1")).hasText("Sign in");
    }
  }

  @Test
  void aLinkSignsInWithACookieThatScriptsCannotRead() {
    try (Chromium browser = new Chromium(server)) {
      browser.open(server.admin().post("/tarn/v1/consoleLinks", "").ok().at("/path"));
      browser.press("Continue");

      assertThat(browser.page.locator("h1")).hasText("Catalogs");
      assertThat(browser.page.context().cookies())
          .singleElement()
          .matches(cookie -> cookie.httpOnly && cookie.sameSite == SameSiteAttribute.LAX);
      assertThat(browser.page.evaluate("document.cookie")).isEqualTo("");
      assertThat(browser.page.navigate(server.url() + "/tarn/v1/serviceAccounts").status())
          .isEqualTo(401);
    }
  }

  @Test
  void signsInAtTheIssuerAndReturnsToThePage() {
    try (FakeIssuer issuer = new FakeIssuer();
        TestServer own =
            server.sibling(
                "--oidc-issuer=" + issuer.url,
                "--oidc-client-id=" + FakeIssuer.CLIENT,
                "--oidc-client-secret=" + FakeIssuer.SECRET);
        Chromium browser = new Chromium(own)) {
      Lake lake = own.newLocalLake();
      String email = Scratch.unique("cy") + "@example.com";
      own.grant(lake.prefix(), "viewer", "user:" + email);
      issuer.signsIn(claims -> claims.claim("email", email).claim("email_verified", true));

      browser.open("/console/" + lake.prefix());
      browser.inspect("sign-in-with-issuer");
      browser.page.getByText("Continue with").click();

      assertThat(browser.page.locator("h1")).hasText(lake.id());
      assertThat(browser.page.locator(".who")).containsText("user:" + email);
    }
  }

  @Test
  void federatesACatalogAndOpensItsTable() {
    Lake remote = server.newBucketLake().asNew("editor", "");
    Lake.append(remote.newTable("orders"));
    try (TestServer own =
            server.sibling("--federation-allow-host=" + URI.create(server.url()).getAuthority());
        Chromium browser = new Chromium(own)) {
      browser.signIn(own.token());
      browser.open("/console/new-catalog?project=" + Scratch.unique("p"));
      browser.follow("Federated");
      browser.page.getByLabel("URI").fill(server.uri());
      browser.inspect("federated-new");
      Map.of("id", "partner", "warehouse", remote.prefix(), "token", remote.token())
          .forEach((field, text) -> browser.page.fill("[name=" + field + "]", text));
      browser.press("Create catalog");
      assertThat(browser.main()).containsText("The remote answered");
      browser.inspect("federated-settings");

      browser.follow("Namespaces");
      browser.follow("ns");
      browser.link("orders").waitFor();
      browser.inspect("federated-namespace");
      browser.follow("orders");

      assertThat(browser.main()).containsText("id long");
      browser.inspect("federated-table");
    }
  }

  @Test
  void copiesAnEnginesSettings() {
    Lake lake = server.newBucketLake();
    try (Chromium browser = new Chromium(server)) {
      browser.signIn(server.token());
      browser.open("/console/" + lake.prefix() + "/connect");
      browser.follow("Trino");
      browser.page.waitForURL("**engine=trino");
      browser.press("Copy");

      assertThat(browser.button("Copied")).isVisible();
      assertThat(browser.page.evaluate("navigator.clipboard.readText()"))
          .asString()
          .contains(
              "uri=" + server.uri() + "\n",
              "warehouse=bl://" + lake.prefix(),
              "vended-credentials-enabled=true")
          .doesNotContain(server.token());
    }
  }

  @Test
  void thePolicyStopsAScriptThatGetsIntoAPage() {
    try (Chromium browser = new Chromium(server)) {
      browser.open("/");

      browser.page.evaluate(
          "document.body.append(Object.assign(document.createElement('script'), {text: 'document.title = 1'}))");

      assertThat(browser.page).hasTitle("Sign in · Tarn");
      assertThat(browser.takeFaults())
          .singleElement()
          .asString()
          .contains("Content Security Policy");
    }
  }
}
