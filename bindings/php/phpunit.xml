<?xml version="1.0"?>
<phpunit bootstrap="tests/bootstrap.php" cacheResult="false" failOnRisky="true" failOnWarning="true">
    <testsuite name="lmsrec">
        <directory>tests</directory>
    </testsuite>
</phpunit>
