<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report-3.0.xsd" version="3.0" name="p.MixedTest" time="0.09" tests="4" errors="1" skipped="1" failures="1">
  <testcase name="bad" classname="p.MixedTest" time="0.013">
    <failure message="no" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: no
	at p.MixedTest.bad(MixedTest.java:1)
]]></failure>
  </testcase>
  <testcase name="good" classname="p.MixedTest" time="0.0"/>
  <testcase name="error" classname="p.MixedTest" time="0.0">
    <error type="java.lang.IllegalStateException"><![CDATA[java.lang.IllegalStateException
	at p.MixedTest.error(MixedTest.java:1)
]]></error>
  </testcase>
  <testcase name="skipped" classname="p.MixedTest" time="0.0">
    <skipped/>
  </testcase>
</testsuite>
