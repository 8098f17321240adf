<?xml version="1.0" encoding="UTF-8"?>
<!-- Puts the Spring Boot example through the project's Error Prone and NullAway. Its own POM stands alone, as a user's does. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.warpline</groupId>
    <artifactId>warpline-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>example-lint</artifactId>

  <dependencies>
    <dependency>
      <groupId>io.warpline</groupId>
      <artifactId>warpline-client</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-webmvc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>../examples/spring-boot/src/main/java</sourceDirectory>
    <testSourceDirectory>../examples/spring-boot/src/test/java</testSourceDirectory>
  </build>
</project>
