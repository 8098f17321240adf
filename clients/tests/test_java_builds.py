"""Users' own Maven projects, outside the checkout: the Spring Boot example, and clients from openapi-generator."""

import shutil
from xml.etree import ElementTree

import pytest

GENERATOR = "org.openapitools:openapi-generator-cli:7.16.0"
QUICK_START = "-XX:TieredStopAtLevel=1"

pytestmark = pytest.mark.skipif(not shutil.which("mvn"), reason="needs Maven")


@pytest.fixture
def mvn(run):
    return lambda *arguments: run("mvn", "-B", "-q", *arguments, MAVEN_OPTS=QUICK_START)


@pytest.mark.parametrize("boot", ["3.5.16", "4.2.0"])
def test_the_spring_boot_example_passes_its_own_tests(mvn, clients, tmp_path, boot):
    mvn("-f", clients.parent / "pom.xml", "-pl", "clients/java", "-Dquick", "-Dmaven.test.skip", "install")
    shutil.copytree(clients.parent / "examples/spring-boot", tmp_path / "app", ignore=shutil.ignore_patterns("target"))

    mvn("-f", "app", "test", f"-Dspring-boot.version={boot}", f"-DargLine={QUICK_START}")

    [report] = (tmp_path / "app/target/surefire-reports").glob("TEST-*.xml")
    suite = ElementTree.parse(report).getroot()
    assert (suite.get("tests"), suite.get("skipped")) == ("2", "0")
    assert f"spring-boot-{boot}.jar" in report.read_text()


@pytest.mark.parametrize("library", ["native", "restclient"])
def test_a_generated_client_names_a_stored_tensor_and_sets_alpha(run, mvn, clients, tmp_path, library):
    mvn("dependency:copy", f"-Dartifact={GENERATOR}", "-Dmdep.stripVersion", f"-DoutputDirectory={tmp_path}")
    contract = clients.parent / "openapi/warpline.yaml"
    options = ["-g", "java", "--library", library, "-i", contract, "-o", "client"]
    run("java", QUICK_START, "-jar", "openapi-generator-cli.jar", "generate", *options)
    for source in ("Calls.java", f"{library}/Connection.java"):
        shutil.copy(clients / "tests/programs/generated" / source, tmp_path / "client/src/main/java")

    mvn("-f", "client", "compile", "dependency:copy-dependencies")

    printed = run("java", QUICK_START, "-cp", "client/target/classes:client/target/dependency/*", "Calls")
    assert printed.splitlines() == ["float32 [10.5, 21.0, 31.5]", "[3]", "63.0"]
