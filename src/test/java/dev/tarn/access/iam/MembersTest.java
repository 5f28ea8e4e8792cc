package dev.tarn.access.iam;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Api;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A role goes only to a member that somebody can sign in as. */
class MembersTest {
  private final TestServer server = TestServer.shared();
  private final Lake lake = server.newLocalLake();

  private Api.Response grant(Deployment on, String... members) {
    Map<String, Object> binding = Map.of("role", "roles/biglake.viewer", "members", members);
    return on.admin()
        .post(
            "/v1/" + lake.prefix() + ":setIamPolicy",
            Map.of("policy", Map.of("bindings", List.of(binding))));
  }

  private String policy() {
    return server.admin().get("/v1/" + lake.prefix() + ":getIamPolicy").ok().text();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "serviceAccount:analist | no such service account",
        "serviceAccount:ann@example.com | user:",
        "user:not an email | address",
        "user:ann | --oidc-user-claim",
        "user:ann@example.com, bob@example.com | address",
        "user:Ann <ann@example.com> | address",
        "user:ann@ | address",
        "user:ann#1 | address",
        "user:etl@p.iam.gserviceaccount.com | serviceAccount:",
        "domain:@example.com | domain",
        "domain:https://example.com | domain"
      })
  void refusesAMemberThatNobodyCanBe(String member, String cause) {
    grant(server, member).refused(400, cause);

    assertThat(policy()).doesNotContain("viewer");
  }

  @Test
  void admitsEveryKindThatCanSignIn() {
    grant(
            server,
            server.newAccount().member(),
            "serviceAccount:104500000000000000001",
            "serviceAccount:etl@p.iam.gserviceaccount.com",
            "user:o'neil+data@example.co.uk",
            "user:https://login.example.com/realm#" + "0a".repeat(32),
            "group:Data Science",
            "domain:example.com")
        .ok();
    try (TestServer byName = server.sibling("--oidc-user-claim=preferred_username")) {
      grant(byName, "user:ann").ok();
    }
  }

  @Test
  void refusesAPastedSecretWithoutRepeatingIt() {
    String googles = Deployment.GOOGLE.userToken("ann@example.com");
    for (String secret :
        List.of(
            server.newAccount().secret(), googles, "eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJhIn0.c2ln")) {
      for (String kind : List.of("", "serviceAccount:", "user:", "group:", "domain:")) {
        assertThat(grant(server, kind + secret).refused(400, "secret").text())
            .doesNotContainIgnoringCase(secret.substring(0, 20));
      }
    }
  }

  @Test
  void aGrantThatWasStoredForAMissingAccountBlocksNoChangeAndOpensNothing() {
    String id = Scratch.unique("late");
    String placeholder = "group:" + id;
    grant(server, placeholder).ok();
    server
        .database()
        .useHandle(
            sql ->
                sql.execute(
                    "update role_binding set member = ? where member = ?",
                    "serviceAccount:" + id,
                    placeholder));
    server.grant(lake.prefix(), "editor", "group:others");

    String secret =
        server.admin().post("/tarn/v1/serviceAccounts", Map.of("id", id)).ok().at("/secret");

    lake.as(secret).api().get("/namespaces").refused(404);
    assertThat(policy()).contains("group:others").doesNotContain(id);
  }
}
