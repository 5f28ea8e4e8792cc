package dev.tarn.cli;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestServer;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AccessCommandsTest {
  private static final String ANA = "user:ana@example.com";
  private static final String VIEWER = " --role roles/biglake.viewer";

  private final Cli tarn = Cli.of(TestServer.shared());
  private final Lake lake = TestServer.shared().newLocalLake();

  private Cli.Result grant(String member) {
    return tarn.run("catalogs add-iam-policy-binding %s --member %s" + VIEWER, lake.id(), member)
        .ok();
  }

  private String members() {
    return tarn.run("catalogs get-iam-policy %s --format value(bindings[].members)", lake.id())
        .lines()
        .get(0);
  }

  private Cli.Result setPolicy(Path file) {
    return tarn.run("catalogs set-iam-policy %s %s", lake.id(), file);
  }

  @ParameterizedTest
  @ValueSource(strings = {"projects", "catalogs", "namespaces", "tables", "views"})
  void addsAndRemovesABindingOnEveryKindOfResource(String noun) {
    lake.create("t");
    lake.api().post("/namespaces/ns/views", Lake.view("v")).ok();
    String name =
        switch (noun) {
          case "projects" -> Scratch.unique("project");
          case "catalogs" -> lake.id();
          case "namespaces" -> "ns --catalog " + lake.id();
          default -> noun.charAt(0) + " --namespace ns --catalog " + lake.id();
        };
    String binding = "-iam-policy-binding " + name + " --member user:Ana@Example.com" + VIEWER;
    String get =
        noun + " get-iam-policy " + name + " --format value(bindings.role,bindings.members)";

    tarn.run(noun + " add" + binding).ok();
    tarn.run(noun + " add" + binding).ok();
    assertThat(tarn.run(get).lines()).containsExactly("roles/biglake.viewer\t" + ANA);
    tarn.run(noun + " remove" + binding).ok();
    assertThat(tarn.run(get).lines()).containsExactly("\t");
    tarn.run(noun + " remove" + binding).failed(1, "no such binding");
  }

  @Test
  void losesNoGrantToARace() {
    Scratch.inParallel(6, i -> grant("user:u" + i + "@example.com"));

    assertThat(members().split(";", -1)).hasSize(6);
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "yaml"})
  void readsItsOwnPolicyHoweverAnEditorSavedIt(String format) throws IOException {
    String member = ANA;
    grant(member);
    for (Charset charset : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
      String next = "user:" + Scratch.unique("u") + "@example.com";
      String text =
          tarn.run("catalogs get-iam-policy %s --format %s", lake.id(), format)
              .ok()
              .out()
              .replace(member, next)
              .replace("\n", "\r\n")
              .replace("  ", format.equals("json") ? "\t" : "  ");
      Path file = Files.writeString(Scratch.file(""), "\uFEFF" + text, charset);

      setPolicy(file).ok();

      assertThat(members()).isEqualTo(next);
      setPolicy(file).failed(1, "etag");
      member = next;
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "# nothing\n",
        "{}",
        "[]",
        "null",
        "etag: x",
        "bindings:",
        "binding: []",
        "- bindings: []",
        "policy: {bindings: []}",
        "bindings: []\nbindings: []",
        "bindings: []\n---\nbindings: []",
        "{\"bindings\": []",
        "{\"bindings\": []} x",
        "bindings: [{role: roles/biglake.viewer}]",
        "bindings: [{role: roles/biglake.viewer, members: []}]",
        "bindings: [{role: roles/biglake.viewer, members: ['user:b@example.com'], condition: {title: t}}]"
      })
  void neverClearsAPolicyForAWrongFile(String content) {
    grant(ANA);

    setPolicy(Scratch.file(content)).failed(1, "Cannot read a policy");

    assertThat(members()).isEqualTo(ANA);
  }

  @Test
  void clearsAPolicyWhenTheFileSaysSo() {
    grant(ANA);

    setPolicy(Scratch.file("bindings: []")).ok();

    assertThat(members()).isEmpty();
  }

  @Test
  void managesCustomRoles() {
    String project = Scratch.unique("project");
    Cli own = tarn.with("TARN_PROJECT", project);
    own.run("roles create peek --title Peek --permissions biglake.tables.get,biglake.tables.list")
        .ok();

    own.run(
            "roles update peek --add-permissions biglake.tables.getData --remove-permissions biglake.tables.list")
        .ok();

    assertThat(
            tarn.run(
                    "roles describe projects/%s/roles/peek --format value(title,includedPermissions)",
                    project)
                .lines())
        .containsExactly("Peek\tbiglake.tables.get;biglake.tables.getData");
    assertThat(own.run("roles list --format value(name)").lines())
        .containsExactly("projects/" + project + "/roles/peek");
    own.run("roles delete peek").ok();
    own.run("roles describe peek").failed(1, "peek");
  }

  @Test
  void rotatesAndRevokesAServiceAccount() {
    String id = Scratch.unique("etl");
    Cli first = tarn.with("TARN_TOKEN", tarn.newAccount(id));
    String describe = "catalogs describe " + lake.id();
    grant("serviceAccount:" + id);
    first.run(describe).ok();
    first.run("namespaces create n --catalog " + lake.id()).failed(1, "biglake.namespaces.create");

    Cli second =
        tarn.with(
            "TARN_TOKEN",
            tarn.run("service-accounts rotate %s --format value(secret)", id).lines().get(0));
    await().until(() -> first.run(describe).code() == 1);
    second.run(describe).ok();
    assertThat(tarn.run("service-accounts list").ok().out()).contains(id).doesNotContain("tarn_");

    tarn.run("service-accounts revoke serviceAccount:" + id).ok();
    await().until(() -> second.run(describe).code() == 1);
  }

  @Test
  void readsTheAuditTrailByResourceMemberAndTime() {
    lake.create("a b");
    lake.create("other");
    String audit = "audit --format value(resource) --catalog " + lake.id();
    String table = lake.prefix() + "/namespaces/ns/tables/a b";

    assertThat(tarn.run(audit + " --namespace ns --table %s --since 2h", "a b").lines())
        .containsExactly(table);
    assertThat(tarn.run("audit --resource %s --since 2020-01-01", table).lines())
        .hasSize(2)
        .first()
        .asString()
        .startsWith("TIME");
    assertThat(tarn.run(audit + " --until 2020-01-01T00:00:00+02:00").lines()).isEmpty();
    assertThat(tarn.run(audit + " --member " + ANA).lines()).isEmpty();
    Cli.Result newest = tarn.run(audit + " --limit 1");
    assertThat(newest.lines()).containsExactly(lake.prefix() + "/namespaces/ns/tables/other");
    assertThat(newest.err()).contains("older events");
    tarn.run(audit + " --since 01/02/2026").failed(2, "--since", "2h");
  }

  @Test
  void printsEngineSettingsForAViewerOfTheCatalogOrOfOneTable() {
    Lake vending = TestServer.shared().newBucketLake();
    vending.create("t");
    String id = Scratch.unique("reader");
    Cli reader = tarn.with("TARN_TOKEN", tarn.newAccount(id));
    String grant = " --member serviceAccount:" + id + " --role roles/biglake.viewer";
    String config = "config spark " + vending.id();
    reader.run(config).failed(1, vending.id());

    tarn.run("tables add-iam-policy-binding %s/namespaces/ns/tables/t" + grant, vending.prefix())
        .ok();
    assertThat(reader.run(config).ok().out())
        .startsWith("TARN_TOKEN=")
        .contains("vended-credentials");

    tarn.run("catalogs add-iam-policy-binding %s" + grant, vending.id()).ok();
    assertThat(reader.run(config).ok().out()).contains("vended-credentials", "GCSFileIO");
  }
}
